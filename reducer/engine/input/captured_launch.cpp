// Reads a launch.json, with the files of its data.
#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "oracle/base/units.h"
#include "oracle/capture_layer/launch_json.h"
#include "reducer/engine/input/launch_file.h"
#include "reducer/support/storage/files.h"

namespace clshrink {
namespace {

namespace fs = std::filesystem;
using oracle::Argument;

// It is refused like any other mistake in the JSON.
void require_of_launch(bool holds, const std::string& complaint) {
  struct DamagedLaunch : nlohmann::json::exception {
    explicit DamagedLaunch(const std::string& why) : exception(0, why.c_str()) {}
  };
  if (!holds) throw DamagedLaunch(complaint);
}

// Completes "its argument NAME ...". Empty if the argument can be replayed.
std::string obstacle_in(const nlohmann::json& saved, const Argument& declared) {
  const std::string kind = saved.at("kind");
  if (kind.empty()) return "was never set";
  if (kind == "svm") return "is in shared virtual memory (SVM)";
  if (saved.contains("image") && saved.contains("sub_buffer"))
    return "is an image that shares its memory with another argument";
  if ((declared.kind == "image" || declared.kind == "sampler") && kind != declared.kind)
    return "was not saved. It may be shared with OpenGL, or an older clshrink may have made the capture";
  return "";
}

// Sets the element size and the fields of an argument that has an `image`. False for a format that Oclgrind lacks.
bool describe_pixels(Argument& argument) {
  struct Channel {
    const char* type;
    std::uint64_t size;
    bool is_normalised = false;
  };
  static const std::map<std::string, Channel> channel_types{
      {"CL_SNORM_INT8", {"char", 1, true}},  {"CL_SNORM_INT16", {"short", 2, true}},
      {"CL_UNORM_INT8", {"uchar", 1, true}}, {"CL_UNORM_INT16", {"ushort", 2, true}},
      {"CL_SIGNED_INT8", {"char", 1}},       {"CL_SIGNED_INT16", {"short", 2}},
      {"CL_SIGNED_INT32", {"int", 4}},       {"CL_UNSIGNED_INT8", {"uchar", 1}},
      {"CL_UNSIGNED_INT16", {"ushort", 2}},  {"CL_UNSIGNED_INT32", {"uint", 4}},
      {"CL_HALF_FLOAT", {"half", 2}},        {"CL_FLOAT", {"float", 4}}};
  static const std::map<std::string, std::string> orders{
      {"CL_R", "r"},       {"CL_A", "a"},       {"CL_RG", "rg"},       {"CL_RA", "ra"},      {"CL_RGBA", "rgba"},
      {"CL_BGRA", "bgra"}, {"CL_ARGB", "argb"}, {"CL_INTENSITY", "r"}, {"CL_LUMINANCE", "r"}};

  const auto channel = channel_types.find(argument.image->channel_type);
  const auto order = orders.find(argument.image->order);
  if (channel == channel_types.end() || order == orders.end()) return false;
  const auto& [type, size, is_normalised] = channel->second;
  argument.element_size = size * order->second.size();
  argument.fields.clear();
  for (const char letter : order->second)
    argument.fields.push_back({size * argument.fields.size(), type, {'.', letter}, is_normalised});
  return true;
}

void read_memory_object(const nlohmann::json& saved, const fs::path& data_file, const oracle::LaunchData& launch,
                        Argument& argument) {
  argument.access = saved.value("access", oracle::Access::read_write);
  if (argument.kind == "image") argument.image = saved.at("image");
  if (argument.image && !describe_pixels(argument)) {
    refuse_replay(launch.kernel, fmt::format("its argument {} is an image of {} and {}, a format that Oclgrind lacks",
                                             argument.name, argument.image->order, argument.image->channel_type));
  }
  if (saved.contains("same_as")) {
    const std::size_t first = argument.same_as.emplace(saved["same_as"]);
    require_of_launch(first < launch.arguments.size() && launch.arguments[first].kind == argument.kind,
                      "same_as must name an earlier argument of the same kind");
    return;
  }
  argument.bytes = read_file(data_file);
  argument.unset = saved.value("unset", argument.unset);
  if (saved.contains("sub_buffer")) argument.sub_buffer = saved["sub_buffer"];
  const std::uint64_t size = argument.bytes.size();
  require_of_launch(!argument.sub_buffer || argument.sub_buffer->offset <= max_launch_bytes,
                    "the offset of a sub-buffer is too large");
  for (const oracle::ByteRange& range : argument.unset)
    require_of_launch(range.offset <= size && range.size <= size - range.offset,
                      "an unset range is outside its buffer");
  if (const auto& image = argument.image) {
    require_of_launch(image->width * image->height * image->depth * argument.element_size == size,
                      data_file.filename().string() + " does not have the size of its image");
  }
}

Argument read_saved_argument(const nlohmann::json& saved, Argument argument, const fs::path& data_file,
                             const oracle::LaunchData& launch) {
  const auto refuse = [&](const std::string& obstacle) {
    refuse_replay(launch.kernel, fmt::format("its argument {} {}", argument.name, obstacle));
  };
  if (const std::string obstacle = obstacle_in(saved, argument); !obstacle.empty()) refuse(obstacle);
  if (argument.kind == "buffer" && saved["kind"] != "buffer") {
    // A program can pass a null pointer as no value, or as a value of zeros.
    if (saved["kind"] == "value" && read_file(data_file).find_first_not_of('\0') != std::string::npos)
      refuse("is a buffer that capture did not see being created, such as a buffer that is shared with OpenGL");
    argument.kind = "null";
  } else if (argument.kind == "local") {
    argument.size = saved.at("size");
  } else if (argument.kind == "sampler") {
    argument.sampler = saved.at("sampler");
  } else if (argument.kind == "value") {
    argument.bytes = read_file(data_file);
  } else {
    read_memory_object(saved, data_file, launch, argument);
  }
  const bool has_file = argument.kind == "value" || (saved["kind"] == argument.kind && !argument.same_as &&
                                                     (argument.kind == "buffer" || argument.kind == "image"));
  require_of_launch(!has_file || argument.bytes.size() == saved.at("size"),
                    data_file.filename().string() + " has changed its size");
  return argument;
}

void check_common_bytes(const oracle::LaunchData& launch) {
  for (const Argument& one : launch.arguments) {
    for (const Argument& other : launch.arguments) {
      if (&one == &other || !one.sub_buffer || !other.sub_buffer) continue;
      if (one.sub_buffer->parent != other.sub_buffer->parent || one.sub_buffer->offset > other.sub_buffer->offset)
        continue;
      const std::size_t start = std::min(other.sub_buffer->offset - one.sub_buffer->offset, one.bytes.size());
      require_of_launch(other.bytes.starts_with(std::string_view(one.bytes).substr(start, other.bytes.size())),
                        fmt::format("{} and {} overlap, and their common bytes differ", one.name, other.name));
    }
  }
}

void refuse_if_unsaved(const nlohmann::json& json, const std::string& kernel) {
  if (json.contains("unsaved_because")) refuse_replay(kernel, json["unsaved_because"]);
  if (!json.contains("unsaved_bytes")) return;
  const Bytes size{json["unsaved_bytes"]};
  refuse_replay(kernel, fmt::format("its buffers hold {}, and were not saved. {}", to_string(size),
                                    size.count <= max_launch_bytes
                                        ? "Capture the program with a larger --max-data"
                                        : fmt::format("Run the program on a smaller problem, of at most {}",
                                                      to_string(Bytes{max_launch_bytes}))));
}

oracle::LaunchData launch_in(const nlohmann::json& json, const fs::path& file,
                             const std::vector<passes::KernelFunction>& kernels) {
  oracle::LaunchData launch{json.at("kernel"), json.at("global_size"), json.at("local_size"), json.at("global_offset")};
  const passes::KernelFunction& kernel = replayable_kernel(launch.kernel, kernels);
  refuse_if_unsaved(json, launch.kernel);
  if (json.at("arguments").size() != kernel.parameters.size())
    refuse_replay(launch.kernel, fmt::format("the program has not set all {} arguments", kernel.parameters.size()));
  for (const nlohmann::json& saved : json["arguments"]) {
    const std::size_t index = launch.arguments.size();
    launch.arguments.push_back(read_saved_argument(saved, argument_for(kernel.parameters[index]),
                                                   file.parent_path() / oracle::launch_data_file(index), launch));
  }
  check_common_bytes(launch);
  return launch;
}

}  // namespace

oracle::LaunchData read_captured_launch(const fs::path& file, const std::vector<passes::KernelFunction>& kernels) {
  return read_stored(file, oracle::capture::launch_format, "Capture the program again.",
                     [&](const nlohmann::json& json) { return launch_in(json, file, kernels); });
}

}  // namespace clshrink
