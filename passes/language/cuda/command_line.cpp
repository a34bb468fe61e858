#include "passes/language/cuda/command_line.h"

#include <re2/re2.h>

#include <algorithm>
#include <boost/algorithm/string.hpp>
#include <filesystem>

namespace clshrink::passes {
namespace {

namespace fs = std::filesystem;
using Words = std::vector<std::string>;
using Compiler = ToolkitCommand::Compiler;

Words folders_in(const char* variable) {
  Words folders;
  if (const char* value = std::getenv(variable)) boost::split(folders, value, boost::is_any_of(":"));
  return folders;
}

// The folder above that of a program, with and without following links.
void add_prefixes_of(const fs::path& program, std::vector<fs::path>& prefixes) {
  for (const fs::path folder : program.has_parent_path() ? Words{""} : folders_in("PATH")) {
    std::error_code error;
    const fs::path real = fs::canonical(folder / program, error);
    if (!error)
      prefixes.insert(prefixes.end(),
                      {fs::absolute(folder / program).parent_path().parent_path(), real.parent_path().parent_path()});
  }
}

// The first folder of headers that has `header`. Empty if there is none.
std::string folder_with(const char* header, const std::vector<fs::path>& prefixes, const Options& options) {
  std::vector<fs::path> folders(options.include_folders.begin(), options.include_folders.end());
  for (const fs::path& prefix : prefixes)
    if (!prefix.empty())
      folders.insert(folders.end(), {prefix / "include", prefix / "targets/x86_64-linux/include",
                                     prefix / "targets/sbsa-linux/include"});
  std::error_code ignored;
  const auto found =
      std::ranges::find_if(folders, [&](const fs::path& folder) { return fs::exists(folder / header, ignored); });
  return found == folders.end() ? "" : fs::absolute(*found).lexically_normal();
}

std::string cuda_headers(const Options& options) {
  const ToolkitCommand& command = options.command;
  std::vector<fs::path> prefixes(command.toolkit_folders.begin(), command.toolkit_folders.end());
  // A wrapper runs the nvcc on the PATH.
  if (command.compiler != Compiler::nvrtc && command.compiler != Compiler::clang)
    add_prefixes_of(command.compiler == Compiler::nvcc ? command.program : "nvcc", prefixes);
  for (const char* variable : {"CUDA_PATH", "CUDA_HOME"})
    std::ranges::copy(folders_in(variable), std::back_inserter(prefixes));
  for (const fs::path libraries : folders_in("LD_LIBRARY_PATH")) prefixes.push_back(libraries / "..");
  add_prefixes_of("ptxas", prefixes);
  prefixes.insert(prefixes.end(), {"/usr/local/cuda", "/usr"});
  return folder_with("cuda_runtime.h", prefixes, options);
}

std::string hip_headers(const Options& options) {
  const ToolkitCommand& command = options.command;
  std::vector<fs::path> prefixes(command.toolkit_folders.begin(), command.toolkit_folders.end());
  add_prefixes_of(command.compiler == Compiler::hipcc ? command.program : "hipcc", prefixes);
  for (const char* variable : {"HIP_PATH", "ROCM_PATH"})
    std::ranges::copy(folders_in(variable), std::back_inserter(prefixes));
  prefixes.insert(prefixes.end(), {"/opt/rocm", "/usr"});
  return folder_with("hip/hip_runtime.h", prefixes, options);
}

Words device_arguments(const char* language, const Options& options, const std::string& headers) {
  Words arguments{"clang++",
                  "-x",
                  language,
                  options.is_host_side ? "--cuda-host-only" : "--cuda-device-only",
                  "-fsyntax-only",
                  "-nogpuinc",
                  "-nogpulib",
                  "-resource-dir",
                  CLANG_RESOURCES,
                  "-ferror-limit=0",
                  "-ftemplate-depth=4096",
                  "-std=gnu++" + options.command.standard};
  // With modules on, a precompiled header merges the host's and the device's overloads of a function.
  arguments.insert(arguments.end(), {"-Xclang", "-fno-cxx-modules"});
  // /usr/include must keep its place after the C++ library's folders.
  if (!headers.empty() && headers != "/usr/include" && options.command.reads_toolkit_headers)
    arguments.insert(arguments.end(), {"-isystem", headers, "-isystem", headers + "/cccl"});
  return arguments;
}

}  // namespace

Words cuda_arguments(const Options& options) {
  Words arguments = device_arguments("cuda", options, cuda_headers(options));
  // Our Clang knows nothing later than sm_90a and CUDA 12.5.
  std::string number = "75";
  RE2::PartialMatch(options.command.architecture, R"(_(\d\d\d?))", &number);
  const bool is_known = std::stoi(number) < 90 && number != "88";
  arguments.insert(arguments.end(), {"--cuda-gpu-arch=sm_" + (is_known ? number : "90a"), "--cuda-feature=+ptx85",
                                     "-Xclang", "-target-sdk-version=12.5"});
  if (options.command.is_device_the_default) arguments.emplace_back("-DCLSHRINK_DEFAULT_DEVICE");
  if (options.command.compiler == Compiler::nvrtc) arguments.emplace_back("-DCLSHRINK_NVRTC");
  return arguments;
}

Words hip_arguments(const Options& options) {
  Words arguments = device_arguments("hip", options, hip_headers(options));
  // Our Clang knows nothing later than gfx942 of one family, and gfx1201 of the other.
  std::string gpu = options.command.architecture.starts_with("gfx") ? options.command.architecture : "gfx906";
  if (RE2::FullMatch(gpu, R"(gfx9[5-9].)")) gpu = "gfx942";
  if (RE2::FullMatch(gpu, R"(gfx1(15[3-9]|2[1-9].|[3-9]..))")) gpu = "gfx1201";
  arguments.insert(arguments.end(), {"--offload-arch=" + gpu, "-D__HIP_PLATFORM_AMD__"});
  return arguments;
}

}  // namespace clshrink::passes
