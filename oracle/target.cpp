#include "oracle/target.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "oracle/worker/protocol/message.h"

namespace clshrink::oracle {

Argv Compiler::command_for_vendor(const Target& target, const BuildOptions& options) const {
  Argv words = invoke(target, options).command;
  for (std::string& word : words) word = worker::replace_all(word, fmt::format("{}/", worker::scratch_marker), "");
  return words;
}

bool AnyCompiler::operator==(const AnyCompiler& other) const { return compiler_->to_json() == other->to_json(); }

std::string to_string(const Target& target) {
  return target.compiler->name() + (target.via_spirv ? " by way of SPIR-V" : "");
}

std::string versions_in(DeviceInfo facts) {
  return fmt::format("{}\n{}\n{}\n{}\n", facts["device"], facts["platform_version"], facts["driver_version"],
                     facts["compiler_version"]);
}

std::string describe(const Target& target, const DeviceInfo& facts) {
  if (!target.is_device() || !facts.contains("device") || !facts.contains("platform")) return to_string(target);
  return fmt::format("{} ({})", facts.at("device"), facts.at("platform"));
}

}  // namespace clshrink::oracle
