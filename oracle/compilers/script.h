// A C-Reduce script: it finds the kernel under Target::kernel_name in its working directory, and exits with 0 if the
// kernel fails.
#pragma once

#include <nlohmann/json.hpp>

#include "oracle/base/paths.h"
#include "oracle/target.h"

namespace clshrink::oracle {

class Script : public Compiler {
 public:
  explicit Script(std::filesystem::path file) : file_(std::move(file)) {}

  static Script parse(const std::string& file, const std::filesystem::path& folder) {
    return Script(absolute_path(folder / file));
  }
  static Script from_json(const nlohmann::json& stored) { return Script(stored.at("test").get<std::string>()); }
  nlohmann::json to_json() const override { return {{"test", file_.string()}}; }

  std::string name() const override { return file_.filename(); }
  std::string full_name() const override { return file_; }
  Traits traits() const override { return {.takes_options = false}; }
  std::filesystem::path script() const override { return file_; }
  Argv command_for_vendor(const Target& /*target*/, const BuildOptions& /*options*/) const override { return {}; }

  Invocation invoke(const Target& target, const BuildOptions& /*options*/) const override {
    return {.command = {std::filesystem::absolute(file_)},
            .kernel_file = target.kernel_name.empty() ? "kernel.cl" : target.kernel_name};
  }

 private:
  std::filesystem::path file_;
};

}  // namespace clshrink::oracle
