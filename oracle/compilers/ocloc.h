// Intel's offline compiler, for a device such as "skl".
#pragma once

#include <nlohmann/json.hpp>

#include "oracle/target.h"

namespace clshrink::oracle {

class Ocloc : public Compiler {
 public:
  explicit Ocloc(std::string device) : device_(std::move(device)) {}

  static Ocloc parse(const std::string& device, const std::filesystem::path& /*folder*/) { return Ocloc(device); }
  static Ocloc from_json(const nlohmann::json& stored) { return Ocloc(stored.at("ocloc")); }
  nlohmann::json to_json() const override { return {{"ocloc", device_}}; }

  std::string name() const override { return "ocloc " + device_; }
  Traits traits() const override { return {.has_driver = true, .makes_spirv = true, .buffers_output = true}; }
  Invocation invoke(const Target& /*target*/, const BuildOptions& /*options*/) const override {
    return {.driver = {{"ocloc", device_}}};
  }

  Argv command_for_vendor(const Target& /*target*/, const BuildOptions& options) const override {
    Argv words{"ocloc", "compile", "-file", "kernel.cl", "-device"};
    for (const std::string& word : split_words(device_)) words.push_back(word);
    if (!options.empty()) words.insert(words.end(), {"-options", to_string(options)});
    return words;
  }

 private:
  std::string device_;
};

}  // namespace clshrink::oracle
