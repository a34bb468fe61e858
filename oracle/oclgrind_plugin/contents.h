// The doubts of the numbers that lie in one of Oclgrind's memories.
#pragma once

#include "oracle/oclgrind_plugin/races.h"

namespace clshrink::oracle::plugin {

class Contents {
 public:
  struct Cell {
    double error = 0;
    std::uint32_t site = 0;
    Why why = Why::rounding;
    std::uint8_t type = 0;  // as in a Mark
    std::uint8_t alias_type = 0;

    Doubt doubt() const { return {error, site, why}; }
  };

  struct Buffer {
    Shadow<Cell> cells;
    Doubt at_first;                      // of the bytes that the kernel has not written
    std::vector<Stretch> never_written;  // exceptions to that, in order
    const char* taboo = nullptr;         // if set, what is wrong with a write to this buffer
    std::size_t alignment = SIZE_MAX;    // that its declaration promises
  };

  // A buffer that is seen for the first time starts with this doubt.
  Contents() = default;
  explicit Contents(Doubt at_first) : at_first_(at_first) {}

  Buffer& buffer_of(const Access& access);
  // Forgets what the buffer held, since a new variable lies there.
  void renew(const Access& access, Doubt at_first);

  // The access is to one number.
  Doubt load(const Access& access, bool is_float);
  void store(const Access& access, bool is_float, Doubt doubt, std::uint8_t alias_type = 0);
  std::uint8_t alias_type_at(const Access& access) { return cell_at(buffer_of(access), access.offset()).alias_type; }

  // The accesses are to any bytes.
  void copy(const Access& to, Contents& source, const Access& from);
  void worsen(const Access& access, Doubt doubt, std::uint8_t flags = Mark::written);

  std::size_t records() const { return records_; }

 private:
  static Cell cell_at(const Buffer& buffer, std::size_t offset);

  Doubt at_first_;
  std::vector<Buffer> buffers_;
  std::size_t records_ = 0;
};

}  // namespace clshrink::oracle::plugin
