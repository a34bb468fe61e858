// Requests and replies as bytes. Both ends come from one build, so the encoding needs no version.
#pragma once

#include <boost/pfr/core.hpp>
#include <cereal/archives/binary.hpp>
#include <cereal/types/map.hpp>
#include <cereal/types/optional.hpp>
#include <cereal/types/set.hpp>
#include <cereal/types/string.hpp>
#include <cereal/types/utility.hpp>
#include <cereal/types/variant.hpp>
#include <cereal/types/vector.hpp>
#include <sstream>

namespace clshrink::passes {

// Cereal finds this for every struct of this namespace, so none lists its fields.
template <class Archive, class Value>
  requires std::is_aggregate_v<Value>
void serialize(Archive& archive, Value& value) {
  boost::pfr::for_each_field(value, [&](auto& field) { archive(field); });
}

struct Envelope {
  std::string reply;
  std::uint64_t peak_memory_bytes = 0;  // of clshrink-passes, so far
};

template <class Value>
std::string encode(const Value& value) {
  std::ostringstream bytes;
  cereal::BinaryOutputArchive archive(bytes);
  archive(value);
  return std::move(bytes).str();
}

template <class Value>
Value decode(std::string message) {
  std::istringstream bytes(std::move(message));
  cereal::BinaryInputArchive archive(bytes);
  Value value;
  archive(value);
  return value;
}

}  // namespace clshrink::passes
