// NVIDIA's run-time compiler for CUDA. Its results are told as OpenCL's statuses.
#include <cstdio>

#include "oracle/worker/opencl/driver.h"
#include "oracle/worker/opencl/query.h"
#include "oracle/worker/system/scratch.h"
#include "oracle/worker/system/system.h"

namespace clshrink::worker {
namespace {

namespace fs = std::filesystem;

// NVRTC loads its built-ins by name, so it finds them only on the search path or if they are loaded already.
void load_built_ins_beside(const fs::path& nvrtc) {
  std::error_code ignored;
  for (const fs::path& file : fs::directory_iterator(nvrtc.parent_path(), ignored)) {
    const std::string name = file.filename().string();
    if (name.starts_with("nvrtc-builtins64_") || name.starts_with("libnvrtc-builtins.so."))
      load_library({file.string()});
  }
}

fs::path file_of(void* nvrtc) { return fs::canonical(file_holding(find_symbol(nvrtc, "nvrtcVersion"))); }

// On Windows the DLLs lie in bin, and since CUDA 13 in bin\x64.
std::vector<fs::path> library_folders_of(const fs::path& toolkit) {
  return {toolkit / "lib64", toolkit / "lib", toolkit / "bin" / "x64", toolkit / "bin"};
}

fs::path headers_for(const fs::path& nvrtc) {
  const fs::path folder = nvrtc.parent_path();
  return (folder.filename() == "x64" ? folder.parent_path() : folder).parent_path() / "include";
}

void* load_nvrtc(fs::path toolkit) {
  if (toolkit.empty()) toolkit = variable("CUDA_PATH");  // clshrink does not see the variables of Windows
  const std::vector<fs::path> folders =
      toolkit.empty() ? std::vector<fs::path>{"", "/usr/local/cuda/lib64"} : library_folders_of(toolkit);
  std::vector<std::string> files;
  for (const fs::path& folder : folders) {
    for (const char* name : {"libnvrtc.so", "libnvrtc.so.13", "libnvrtc.so.12", "libnvrtc.so.11.2", "nvrtc64_130_0.dll",
                             "nvrtc64_120_0.dll", "nvrtc64_112_0.dll"})
      files.push_back((folder / name).string());
  }
  if (void* library = load_library(files)) {
    load_built_ins_beside(file_of(library));
    return library;
  }
  throw Unavailable{"NVRTC (libnvrtc) is not " + (toolkit.empty() ? "installed" : "in " + toolkit.string()) +
                    ". Install the CUDA toolkit, or name its folder, as in --nvrtc sm_90,/opt/cuda."};
}

// A process serves one target, so the first request's toolkit is that of all.
template <class... Parameters>
int call_nvrtc(const Message& request, const char* function, Parameters... arguments) {
  static void* const library = load_nvrtc(request.text("toolkit"));
  prepare_for_stacks();
  return reinterpret_cast<int (*)(Parameters...)>(find_symbol(library, function))(arguments...);
}

fs::path nvrtc_file(const Message& request) { return file_of(load_nvrtc(request.text("toolkit"))); }

}  // namespace

Message build_with_nvrtc(const Message& request) {
  constexpr int out_of_memory = 1, invalid_option = 5;
  // NVRTC knows no folder of headers by itself.
  static const fs::path headers = headers_for(nvrtc_file(request));
  std::vector<std::string> words{"--gpu-architecture=" + request.text("nvrtc"), "-I" + headers.string(),
                                 "-I" + (headers / "cccl").string()};
  for (const std::string& option : request.all("option")) words.push_back(option);
  std::vector<const char*> options;
  for (const std::string& word : words) options.push_back(word.c_str());

  void* program = nullptr;
  call_nvrtc(request, "nvrtcCreateProgram", &program, read_file("kernel.cu").c_str(), "kernel.cu", 0, nullptr, nullptr);
  enter_stage("build");
  const int result =
      call_nvrtc(request, "nvrtcCompileProgram", program, static_cast<int>(options.size()), options.data());
  std::size_t size = 0;
  call_nvrtc(request, "nvrtcGetProgramLogSize", program, &size);
  std::string log(size, '\0');
  call_nvrtc(request, "nvrtcGetProgramLog", program, log.data());
  std::fputs(log.c_str(), stdout);
  call_nvrtc(request, "nvrtcDestroyProgram", &program);
  if (result == 0) return {};
  throw Failed{result == out_of_memory    ? CL_OUT_OF_HOST_MEMORY
               : result == invalid_option ? CL_INVALID_BUILD_OPTIONS
                                          : CL_BUILD_PROGRAM_FAILURE};
}

Message describe_nvrtc(const Message& request) {
  int major = 0, minor = 0;
  call_nvrtc(request, "nvrtcVersion", &major, &minor);
  const fs::path file = nvrtc_file(request);
  Message facts;
  facts.add("device", request.text("nvrtc")).add("vendor", "NVIDIA").add("compiler", "NVRTC");
  facts.add("driver_version", std::to_string(major) + '.' + std::to_string(minor));
  facts.add("compiler_version", file.filename().string()).add("compiler_file", file.string());
  return Message().add("facts", facts.encode());
}

}  // namespace clshrink::worker
