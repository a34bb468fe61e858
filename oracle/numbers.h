// OpenCL's scalars as bytes.
#pragma once

#include "oracle/launch_data.h"

namespace clshrink::oracle {

// Calls `use` with a zero of the C++ type. False if the name is no scalar. A half is taken as its bits.
bool with_scalar_type(std::string_view name, const auto& use) {
  const auto is = [&](std::string_view wanted, auto zero) { return name == wanted && (use(zero), true); };
  return is("float", 0.0F) || is("int", std::int32_t{}) || is("uint", std::uint32_t{}) || is("uchar", std::uint8_t{}) ||
         is("double", 0.0) || is("char", std::int8_t{}) || is("short", std::int16_t{}) ||
         is("ushort", std::uint16_t{}) || is("half", std::uint16_t{}) || is("long", std::int64_t{}) ||
         is("ulong", std::uint64_t{});
}

// "out[3] is 9, and should be 7 (1 of 4 wrong numbers)"
std::string to_string(const Mismatch& mismatch);

}  // namespace clshrink::oracle
