#include "reducer/engine/input/launch_file.h"

#include <fmt/format.h>

#include <algorithm>

#include "oracle/base/errors.h"
#include "oracle/capture_layer/launch_json.h"
#include "reducer/support/storage/files.h"

namespace clshrink {

namespace fs = std::filesystem;
namespace capture = oracle::capture;
using passes::KernelFunction;

void refuse_replay(const std::string& kernel, const std::string& reason) {
  throw BadInput(fmt::format("the launch of {} cannot be replayed: {}.", kernel, reason));
}

const KernelFunction& replayable_kernel(const std::string& name, const std::vector<KernelFunction>& kernels) {
  const auto kernel = std::ranges::find(kernels, name, &KernelFunction::name);
  if (kernel == kernels.end())
    throw BadInput(fmt::format("the launch is of the kernel {}, which Clang does not find in the source.", name));
  constexpr std::string_view kinds[] = {
      "value",           "buffer",    "local",           "sampler",          "image1d_t",
      "image1d_array_t", "image2d_t", "image2d_array_t", "image1d_buffer_t", "image3d_t"};
  for (const auto& parameter : kernel->parameters) {
    if (std::ranges::count(kinds, parameter.kind) == 0)
      refuse_replay(name, fmt::format("its argument {} is of the type {}", parameter.name, parameter.kind));
    if (parameter.holds_pointers) {
      refuse_replay(name,
                    fmt::format("its argument {} holds pointers, as with shared virtual memory (SVM)", parameter.name));
    }
  }
  return *kernel;
}

oracle::Argument argument_for(const KernelFunction::Parameter& parameter) {
  oracle::Argument argument{.name = parameter.name, .kind = parameter.kind, .element_size = parameter.element_size};
  if (parameter.kind.starts_with("image")) argument.kind = "image";
  for (const auto& [offset, type, name] : parameter.fields) argument.fields.push_back({offset, type, name});
  return argument;
}

oracle::LaunchData read_launch_file(const fs::path& file, const std::vector<KernelFunction>& kernels) {
  return is_sim_file(file) ? read_sim_file(file, kernels) : read_captured_launch(file, kernels);
}

FileSet launch_files(const oracle::LaunchData& launch, const std::string& folder) {
  FileSet files{{fmt::format("{}/{}", folder, capture::launch_file), to_text(launch_json(launch), 2) + '\n'}};
  for (std::size_t index = 0; index < launch.arguments.size(); ++index) {
    if (const std::string& bytes = launch.arguments[index].bytes; !bytes.empty())
      files[fmt::format("{}/{}", folder, oracle::launch_data_file(index))] = bytes;
  }
  return files;
}

bool is_same_launch(const oracle::LaunchData& one, const oracle::LaunchData& other) {
  return launch_json(one) == launch_json(other) &&
         std::ranges::equal(one.arguments, other.arguments, {}, &oracle::Argument::bytes, &oracle::Argument::bytes);
}

Digest digest_of_launch(const FileSet& files) {
  Digest digest = 0;
  for (const auto& [name, bytes] : files)
    digest = digest_of(bytes, digest_of(fs::path(name).filename().string(), digest));
  return digest;
}

Digest digest_of_launch(const fs::path& folder) {
  FileSet files;
  std::error_code ignored;
  for (const fs::path& file : fs::directory_iterator(folder, ignored))
    if (file.filename() == capture::launch_file || file.extension() == ".bin") files[file] = read_file(file);
  return digest_of_launch(files);
}

std::vector<fs::path> launch_files_in(const fs::path& captured_build) {
  std::vector<fs::path> files;
  std::error_code ignored;
  for (const fs::path& folder : fs::directory_iterator(captured_build / capture::launches_folder, ignored)) {
    if (fs::exists(folder / capture::launch_file)) files.push_back(absolute_path(folder / capture::launch_file));
  }
  std::ranges::sort(files);
  return files;
}

}  // namespace clshrink
