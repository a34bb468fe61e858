// The program's buffers, images and samplers, and which of their bytes the program has never written.
#pragma once

#include <limits>
#include <string_view>

#include "oracle/capture_layer/driver.h"
#include "oracle/launch_data.h"

namespace clshrink::oracle::capture {

struct Object {
  oracle::Argument argument;     // with its `size`, and without its bytes
  std::uint64_t allocation = 0;  // a number that a buffer shares with its sub-buffers, and with images made from it
  std::uint64_t offset = 0;      // in that allocation
};

// The handle in the bytes of a kernel's argument. Null if they have another size.
cl_mem handle_in(std::string_view value);

// Nothing for a value that is no such handle. The driver cannot be asked, since it would crash on other values.
std::optional<Object> object_with(const void* handle);

// In order, and from the object's own start.
std::vector<ByteRange> unset_bytes_of(const Object& object);

// Too wide a range only hides a mistake of the program's. Too narrow a range would accuse the program falsely.
void note_write(cl_mem memory, std::uint64_t offset = 0,
                std::uint64_t size = std::numeric_limits<std::uint64_t>::max());

// For a program that can write by calls that no layer sees. All of its bytes count as written from here on.
void note_unseen_writes();

}  // namespace clshrink::oracle::capture
