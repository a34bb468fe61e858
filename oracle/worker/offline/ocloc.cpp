// Intel's offline compiler, through the library that the ocloc program is a thin shell around.
#include <cstdint>
#include <sstream>

#include "oracle/worker/opencl/driver.h"
#include "oracle/worker/system/scratch.h"
#include "oracle/worker/system/system.h"

namespace clshrink::worker {
namespace {

namespace fs = std::filesystem;

constexpr int invalid_device = -33;

using Invoke = int(unsigned, const char**, std::uint32_t, const void*, const void*, const void*, std::uint32_t,
                   const void*, const void*, const void*, void*, void*, void*, void*);

void* entry_point() {
  static void* const library = load_library({"libocloc.so", "ocloc64.dll"});
  void* function = library != nullptr ? find_symbol(library, "oclocInvoke") : nullptr;
  if (function == nullptr)
    throw Unavailable{
        "Intel's offline compiler (libocloc) is not installed. Install intel-opencl-icd, or for an ocloc elsewhere use "
        "--command 'stdbuf -o0 ocloc compile -file {} -device NAME'."};
  prepare_for_stacks();
  return function;
}

// Input and output are files in the working directory, as for the program.
int invoke(const std::vector<std::string>& words) {
  std::vector<const char*> arguments{"ocloc"};
  for (const std::string& word : words) arguments.push_back(word.c_str());
  return reinterpret_cast<Invoke*>(entry_point())(static_cast<unsigned>(arguments.size()), arguments.data(), 0, nullptr,
                                                  nullptr, nullptr, 0, nullptr, nullptr, nullptr, nullptr, nullptr,
                                                  nullptr, nullptr);
}

// The back end has no version query. Its file's name, or its package, holds the version.
fs::path back_end_file() {
  std::error_code error;
  for (const char* name : {"libigc.so.2", "libigc.so.1"}) {
    const fs::path file = fs::canonical(file_holding(entry_point()).parent_path() / name, error);
    if (!error) return file;
  }
  return "";
}

}  // namespace

Message build_with_ocloc(const Message& request) {
  const std::string device = request.text("ocloc");
  const bool from_spirv = request.has("spirv"), to_spirv = request.has("to_spirv");
  std::vector<std::string> words{"compile", "-file", from_spirv ? "kernel.spv" : "kernel.cl", "-device"};
  std::istringstream device_words(device);  // flags such as -revision_id may follow the name
  for (std::string word; device_words >> word;) words.push_back(word);
  if (!request.text("options").empty()) words.insert(words.end(), {"-options", request.text("options")});
  if (from_spirv) words.emplace_back("-spirv_input");
  if (to_spirv) words.insert(words.end(), {"-spv_only", "-output_no_suffix"});

  enter_stage(to_spirv ? "spirv" : "build");
  const int status = invoke(words);
  if (status == invalid_device)
    throw Unavailable{"ocloc knows no device '" + device + "'. `ocloc compile --help` lists them: skl, tgllp, dg2..."};
  check(status);
  return to_spirv ? Message().add("spirv", read_file("kernel.spv")) : Message();
}

Message describe_ocloc(const Message& request) {
  invoke({"query", "OCL_DRIVER_VERSION"});
  const std::string version = read_file("OCL_DRIVER_VERSION");
  Message facts;
  facts.add("device", request.text("ocloc")).add("vendor", "Intel").add("compiler", "ocloc");
  facts.add("driver_version", version.substr(0, version.find('\0')));
  facts.add("compiler_version", back_end_file().filename().string()).add("compiler_file", back_end_file().string());
  return Message().add("facts", facts.encode());
}

}  // namespace clshrink::worker
