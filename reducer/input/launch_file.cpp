#include "reducer/input/launch_file.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "oracle/base/errors.h"
#include "oracle/base/units.h"
#include "oracle/capture_layer/protocol.h"
#include "reducer/input/sim_file.h"
#include "reducer/storage/files.h"

namespace clshrink {
namespace {

namespace fs = std::filesystem;
namespace capture = oracle::capture;
using passes::KernelFunction;

void refuse_unless_replayable(const KernelFunction& kernel) {
  for (const auto& parameter : kernel.parameters) {
    const bool is_plain = parameter.kind == "value" || parameter.kind == "buffer" || parameter.kind == "local";
    if (!is_plain || parameter.holds_pointers) {
      throw BadInput(fmt::format(
          "the launch of {} cannot be replayed: its argument {} {}.", kernel.name, parameter.name,
          is_plain ? "holds pointers, as with shared virtual memory (SVM)" : "is of the type " + parameter.kind));
    }
  }
}

oracle::LaunchData read_captured_launch(const fs::path& file, const std::vector<KernelFunction>& kernels) try {
  const nlohmann::json json = read_json(file, capture::launch_format);
  oracle::LaunchData launch{json.at("kernel"), json.at("global_size"), json.at("local_size"), json.at("global_offset")};
  const KernelFunction& kernel = kernel_named(launch.kernel, kernels);
  refuse_unless_replayable(kernel);
  if (json.contains("unsaved_bytes")) {
    throw BadInput(fmt::format(
        "the buffers of {} hold {}, and were not saved. Run the program on a smaller problem, or capture it "
        "with a larger --max-data.",
        launch.kernel, to_string(Bytes{json["unsaved_bytes"]})));
  }
  if (json.at("arguments").size() != kernel.parameters.size())
    throw BadInput(
        fmt::format("the program has not set all {} arguments of {}.", kernel.parameters.size(), launch.kernel));
  for (const nlohmann::json& saved : json["arguments"]) {
    const std::size_t index = launch.arguments.size();
    oracle::Argument& argument = launch.arguments.emplace_back(argument_for(kernel.parameters[index]));
    if (saved.at("kind") == "svm") {
      throw BadInput(
          fmt::format("the launch of {} cannot be replayed: its argument {} is in shared virtual memory (SVM).",
                      launch.kernel, argument.name));
    }
    if (argument.kind == "buffer" && saved["kind"] != "buffer") {
      argument.kind = "null";
    } else if (argument.kind == "local") {
      argument.size = saved.at("size");
    } else if (saved.contains("same_as")) {
      argument.same_as = std::min(saved["same_as"].get<std::size_t>(), index);
    } else {
      argument.bytes = read_file(file.parent_path() / fmt::format("{}.bin", index));
      if (argument.bytes.size() != saved.at("size"))
        throw BadInput(
            fmt::format("{}.bin beside {} has changed its size. Capture the program again.", index, file.string()));
    }
  }
  return launch;
} catch (const nlohmann::json::exception& error) {
  throw BadInput(fmt::format("{} is damaged ({}). Capture the program again.", file.string(), error.what()));
}

}  // namespace

const KernelFunction& kernel_named(const std::string& name, const std::vector<KernelFunction>& kernels) {
  const auto kernel = std::ranges::find(kernels, name, &KernelFunction::name);
  if (kernel == kernels.end())
    throw BadInput(fmt::format("the launch is of the kernel {}, which Clang does not find in the source.", name));
  return *kernel;
}

oracle::Argument argument_for(const KernelFunction::Parameter& parameter) {
  oracle::Argument argument{.name = parameter.name, .kind = parameter.kind, .element_size = parameter.element_size};
  for (const auto& [offset, type, name] : parameter.fields) argument.fields.push_back({offset, type, name});
  return argument;
}

oracle::LaunchData read_launch_file(const fs::path& file, const std::vector<KernelFunction>& kernels) {
  if (!is_sim_file(file)) return read_captured_launch(file, kernels);
  const SimFile sim(file);
  refuse_unless_replayable(kernel_named(sim.kernel_name(), kernels));
  return sim.launch(kernel_named(sim.kernel_name(), kernels));
}

FileSet launch_files(const oracle::LaunchData& launch, const std::string& folder) {
  FileSet files;
  nlohmann::json arguments = nlohmann::json::array();
  for (const oracle::Argument& argument : launch.arguments) {
    if (!argument.bytes.empty()) files[fmt::format("{}/{}.bin", folder, arguments.size())] = argument.bytes;
    arguments.push_back(
        {{"kind", argument.kind}, {"size", argument.kind == "local" ? argument.size : argument.bytes.size()}});
    if (argument.same_as) arguments.back()["same_as"] = *argument.same_as;
  }
  const nlohmann::json json{{"format", capture::launch_format},      {"kernel", launch.kernel},
                            {"global_size", launch.global_size},     {"local_size", launch.local_size},
                            {"global_offset", launch.global_offset}, {"arguments", arguments}};
  files[fmt::format("{}/{}", folder, capture::launch_file)] = to_text(json, 2) + '\n';
  return files;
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
