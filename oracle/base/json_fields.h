// The one way in which a struct is stored as JSON. Its fields are listed once, for writing and for reading:
//
//   void json_fields(Is<Limits> auto& limits, const auto& field) { field("seconds", limits.time); }
//
// A field that a file lacks keeps its default, so a later release can add fields.
#pragma once

#include <nlohmann/json.hpp>
#include <optional>

#include "oracle/base/units.h"

template <>
struct nlohmann::adl_serializer<clshrink::Seconds> {
  static void to_json(json& to, clshrink::Seconds time) { to = time.count(); }
  static void from_json(const json& from, clshrink::Seconds& time) { time = clshrink::Seconds(from.get<double>()); }
};

template <class Value>
struct nlohmann::adl_serializer<std::optional<Value>> {
  static void to_json(json& to, const std::optional<Value>& value) { to = value ? json(*value) : json(); }
  static void from_json(const json& from, std::optional<Value>& value) {
    value = from.is_null() ? std::nullopt : std::optional(from.get<Value>());
  }
};

namespace clshrink {

inline void to_json(nlohmann::json& to, Bytes bytes) { to = bytes.count; }
inline void from_json(const nlohmann::json& from, Bytes& bytes) { from.get_to(bytes.count); }

template <class Value, class Type>
concept Is = std::same_as<std::remove_const_t<Value>, Type>;

void put_fields(nlohmann::json& to, const auto& value) {
  json_fields(value, [&](const char* name, const auto& field) { to[name] = field; });
}

void get_fields(const nlohmann::json& from, auto& value) {
  json_fields(value, [&](const char* name, auto& field) {
    if (from.contains(name) && !from[name].is_null()) from[name].get_to(field);
  });
}

}  // namespace clshrink

// For a type whose JSON is its fields and nothing else.
#define CLSHRINK_JSON(Type)                                                      \
  void to_json(nlohmann::json& to, const Type& value) { put_fields(to, value); } \
  void from_json(const nlohmann::json& from, Type& value) { get_fields(from, value = {}); }

// In a json_fields() whose first parameter is `value`: the members that are stored under their own names.
#define CLSHRINK_FIELDS(...) NLOHMANN_JSON_EXPAND(NLOHMANN_JSON_PASTE(CLSHRINK_FIELD, __VA_ARGS__))
#define CLSHRINK_FIELD(name) field(#name, value.name);
