// NVIDIA's library for kernels that are built at run time.
#pragma once

#include <nlohmann/json.hpp>

#include "oracle/target.h"

namespace clshrink::oracle {

class Nvrtc : public Compiler {
 public:
  // Without a toolkit's folder, the library is the one that a program would load.
  Nvrtc(std::string architecture, std::string toolkit)
      : architecture_(std::move(architecture)), toolkit_(std::move(toolkit)) {}

  // "sm_90", or "sm_90,/opt/cuda-13". The first takes its toolkit from CUDA_PATH or CUDA_HOME. Throws BadInput.
  static Nvrtc parse(const std::string& value, const std::filesystem::path& folder);
  static Nvrtc from_json(const nlohmann::json& stored) { return {stored.at("nvrtc"), stored.value("toolkit", "")}; }
  nlohmann::json to_json() const override { return {{"nvrtc", architecture_}, {"toolkit", toolkit_}}; }

  std::string name() const override { return "nvrtc " + architecture_; }
  std::string full_name() const override { return toolkit_.empty() ? name() : name() + " in " + toolkit_; }
  Traits traits() const override { return {.has_driver = true}; }
  Invocation invoke(const Target& target, const BuildOptions& options) const override;
  Argv command_for_vendor(const Target& target, const BuildOptions& options) const override;
  std::optional<Wrapper> wrapper_for_vendor() const override;
  Argv words_for_parser() const override;

 private:
  std::string architecture_, toolkit_;
};

}  // namespace clshrink::oracle
