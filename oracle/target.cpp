#include "oracle/target.h"

namespace clshrink::oracle {

bool takes_options(const Target& target) {
  if (const auto* command = std::get_if<Command>(&target.compiler))
    return shell_quote(command->words).find("{options}") != std::string::npos;
  return !std::holds_alternative<Script>(target.compiler);
}

std::string to_string(const Target& target) {
  struct {
    std::string operator()(const Device& device) const {
      return device.name.empty() ? "the default device" : "device " + device.name;
    }
    std::string operator()(const Ocloc& ocloc) const { return "ocloc " + ocloc.device; }
    std::string operator()(const Command& command) const {
      return command.words.empty() ? "" : std::filesystem::path(command.words.front()).filename().string();
    }
    std::string operator()(const Script& script) const { return script.file.filename().string(); }
  } const name;
  return std::visit(name, target.compiler) + (target.via_spirv ? " by way of SPIR-V" : "");
}

}  // namespace clshrink::oracle
