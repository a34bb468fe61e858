// Requests and replies as bytes. Both ends come from one build, so the encoding needs no version.
#pragma once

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

struct Envelope {
  std::string reply;
  std::uint64_t peak_memory_bytes = 0;  // of clshrink-passes, so far
  void serialize(auto& archive) { archive(reply, peak_memory_bytes); }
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
