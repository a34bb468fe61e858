// NVIDIA's library for kernels that are built at run time.
#pragma once

#include <fmt/format.h>
#include <re2/re2.h>

#include <nlohmann/json.hpp>

#include "oracle/base/errors.h"
#include "oracle/base/paths.h"
#include "oracle/base/to_re2.h"
#include "oracle/target.h"

namespace clshrink::oracle {

class Nvrtc : public Compiler {
 public:
  // Without a toolkit's folder, the library is the one that a program would load.
  Nvrtc(std::string architecture, std::string toolkit, Argv names = {})
      : architecture_(std::move(architecture)), toolkit_(std::move(toolkit)), names_(std::move(names)) {}

  // "sm_90", or "sm_90,/opt/cuda-13". The first takes its toolkit from CUDA_PATH or CUDA_HOME. Name expressions
  // follow, each after a semicolon. Throws BadInput.
  static Nvrtc parse(const std::string& value, const std::filesystem::path& folder) {
    static const RE2 name(R"(;\s*&?([^;]*[^;\s]))");
    std::string architecture, toolkit, names;
    if (!RE2::FullMatch(value, R"(((?:sm|compute)_\d+[a-z]?)(?:,([^;]+))?(;.*)?)", &architecture, &toolkit, &names))
      throw BadInput(fmt::format(
          "--nvrtc takes an architecture, as in sm_90 or sm_90,/opt/cuda or 'sm_90;scale<float>', and not \"{}\".",
          value));
    for (const char* variable : {"CUDA_PATH", "CUDA_HOME"})
      if (const char* set = std::getenv(variable); toolkit.empty() && set != nullptr) toolkit = set;
    return {architecture,
            toolkit.empty() || is_on_windows(toolkit) ? toolkit : absolute_path(folder / toolkit).string(),
            matches_in(names, name)};
  }

  static Nvrtc from_json(const nlohmann::json& stored) {
    return {stored.at("nvrtc"), stored.value("toolkit", ""), stored.value("name_expressions", Argv())};
  }
  nlohmann::json to_json() const override {
    nlohmann::json json{{"nvrtc", architecture_}, {"toolkit", toolkit_}};
    if (!names_.empty()) json["name_expressions"] = names_;
    return json;
  }

  std::string name() const override { return "nvrtc " + architecture_; }
  std::string full_name() const override { return toolkit_.empty() ? name() : name() + " in " + toolkit_; }
  Traits traits() const override { return {.has_driver = true}; }

  Invocation invoke(const Target& /*target*/, const BuildOptions& /*options*/) const override {
    return {.driver = {{"nvrtc", architecture_}, {"toolkit", toolkit_}}, .kernel_file = "kernel.cu"};
  }

  Argv command_for_vendor(const Target& /*target*/, const BuildOptions& options) const override {
    Argv words = words_of(options);
    words.insert(words.begin(), {"./repro", "--gpu-architecture=" + architecture_});
    return words;
  }

  std::optional<Wrapper> wrapper_for_vendor() const override {
    constexpr const char* source = R"(/* Builds kernel.cu with NVRTC. Its arguments are the options. */
#include <nvrtc.h>
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv) {
  FILE *file = fopen("kernel.cu", "rb");
  if (!file) return puts("Run this in the folder that holds kernel.cu."), 2;
  fseek(file, 0, SEEK_END);
  size_t size = ftell(file);
  char *source = calloc(size + 1, 1);
  rewind(file);
  if (fread(source, 1, size, file) != size) return 2;

  const char **options = calloc(argc + 2, sizeof *options);
  options[0] = "-I" TOOLKIT "/include";
  options[1] = "-I" TOOLKIT "/include/cccl";
  for (int i = 1; i < argc; i++) options[i + 1] = argv[i];

  nvrtcProgram program;
  nvrtcCreateProgram(&program, source, "kernel.cu", 0, NULL, NULL);
  nvrtcResult status = nvrtcCompileProgram(program, argc + 1, options);
  nvrtcGetProgramLogSize(program, &size);
  char *log = calloc(size + 1, 1);
  nvrtcGetProgramLog(program, log);
  printf("%s\n%s\n", log, nvrtcGetErrorString(status));
  return status != NVRTC_SUCCESS;
}
)";
    return Wrapper{source, R"(cuda=$(echo "${CUDA_PATH:-/usr/local/cuda}"/targets/*)
cc repro.c -o repro -DTOOLKIT="\"$cuda\"" -I"$cuda/include" -L"$cuda/lib" -Wl,-rpath,"$cuda/lib" -lnvrtc
)"};
  }

  Argv words_for_parser() const override {
    Argv words{"nvrtc", "--gpu-architecture=" + architecture_};
    if (!toolkit_.empty() && !is_on_windows(toolkit_)) words.push_back("--cuda-path=" + toolkit_);
    return words;
  }

  Argv name_expressions() const override { return names_; }

 private:
  // Only the worker on Windows can read such a toolkit.
  static bool is_on_windows(const std::string& toolkit) {
    return RE2::PartialMatch(toolkit, R"(^(?:[A-Za-z]:[\\/]|\\\\))");
  }

  std::string architecture_, toolkit_;
  Argv names_;
};

}  // namespace clshrink::oracle
