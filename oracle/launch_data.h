// A launch with its data, and what it takes to judge the results.
#pragma once

#include <atomic>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <numeric>
#include <optional>
#include <string>
#include <vector>

namespace clshrink::oracle {

// One number within an element of a buffer.
struct Field {
  std::uint64_t offset = 0;
  std::string type;  // "uint", "float"
  std::string name;  // ".mass", ".s2"; empty if the element is that number
  // A normalised channel of an image, such as CL_UNORM_INT8. A device may round it either way, so it may be off by one.
  bool is_normalised = false;
};

struct ByteRange {
  std::uint64_t offset = 0, size = 0;
  bool operator==(const ByteRange&) const = default;
};

// Its pixels lie in the argument's bytes row by row, with no gaps. Each is one element, with a field for each channel.
struct Image {
  std::string type = "image2d_t";
  std::string order = "CL_RGBA", channel_type = "CL_FLOAT";
  std::uint64_t width = 1, height = 1, depth = 1;  // an array's layers are its last dimension
  bool operator==(const Image&) const = default;
};

struct Sampler {
  bool has_normalised_coordinates = false;
  std::string addressing = "CL_ADDRESS_CLAMP", filter = "CL_FILTER_NEAREST";
  bool operator==(const Sampler&) const = default;
};

// The place of a buffer that overlaps another. Each has its own copy of the common bytes, and the copies must be equal.
struct SubBuffer {
  std::size_t parent = 0;  // a number that all parts of one parent share: the index of the first of them
  std::uint64_t offset = 0;
  bool operator==(const SubBuffer&) const = default;
};

// What the program allows its kernels to do with a buffer or an image.
enum class Access { read_write, read_only, write_only };

struct Argument {
  std::string name;
  std::string kind;  // "value", "buffer", "local", "null", "sampler" or "image"
  std::string bytes;
  std::uint64_t size = 0;              // of local memory
  std::optional<std::size_t> same_as;  // an earlier argument that is the same buffer or image, and has its bytes
  std::uint64_t element_size = 1;
  std::vector<Field> fields;  // padding has none, and is never compared
  Access access = Access::read_write;
  std::vector<ByteRange> unset;  // the parts of `bytes` that the program never wrote, in order. They hold zeros
  std::optional<SubBuffer> sub_buffer;
  std::optional<Image> image;
  std::optional<Sampler> sampler;

  // "out[7]", or for an image "photo[3, 1]": x, y and z.
  std::string element_name(std::uint64_t index) const {
    if (!image) return name + '[' + std::to_string(index) + ']';
    std::string text = name + '[' + std::to_string(index % image->width);
    if (image->height * image->depth > 1) text += ", " + std::to_string(index / image->width % image->height);
    if (image->depth > 1) text += ", " + std::to_string(index / image->width / image->height);
    return text + ']';
  }
};

struct LaunchData {
  std::string kernel;
  std::vector<std::uint64_t> global_size, local_size, global_offset;  // the last two may be empty
  std::vector<Argument> arguments;

  std::uint64_t work_items() const {
    return std::reduce(global_size.begin(), global_size.end(), std::uint64_t{1}, std::multiplies());
  }

  // `local_size`, or if that is empty, a size that divides the launch and that any device takes.
  std::vector<std::uint64_t> definite_local_size() const {
    if (!local_size.empty()) return local_size;
    std::vector<std::uint64_t> sizes;
    std::uint64_t room = 64;
    for (const std::uint64_t items : global_size) {
      std::uint64_t size = room;
      while (items % size != 0) --size;
      room /= sizes.emplace_back(size);
    }
    return sizes;
  }
};

// The first number that is wrong.
struct Mismatch {
  std::size_t argument = 0;
  std::uint64_t offset = 0;                     // in bytes
  std::string type, element, expected, actual;  // "uint", "out[3]", "7", "9"
  std::uint64_t count = 0;                      // of all wrong numbers
};

// With this, a kernel "builds" only if it also computes what the reference does.
struct ResultCheck {
  std::filesystem::path launch_file;  // a capture's launch.json, or one of Oclgrind's .sim files
  // If either is set, the reference is a device, and by default the target's own. Otherwise it is Oclgrind.
  std::optional<std::string> reference_device, reference_options;
  std::optional<double> tolerance;  // relative, for floating point

  // These are not stored, and must be set before a build.
  std::shared_ptr<const LaunchData> launch;
  std::string source_name;  // the user's name for the kernel's file, for messages
  // The most instructions that a work-item has needed on the reference, in a cold build of any slot. Many candidates
  // loop for ever, and this tells when to give them up.
  std::shared_ptr<std::atomic<std::uint64_t>> longest_work_item = std::make_shared<std::atomic<std::uint64_t>>();

  bool operator==(const ResultCheck& other) const {
    return std::tie(launch_file, reference_device, reference_options, tolerance) ==
           std::tie(other.launch_file, other.reference_device, other.reference_options, other.tolerance);
  }
};

}  // namespace clshrink::oracle
