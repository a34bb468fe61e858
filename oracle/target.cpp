#include "oracle/target.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include "oracle/base/errors.h"
#include "oracle/base/to_re2.h"

namespace clshrink::oracle {

Command parse_command(std::string_view text, const std::filesystem::path& typed_in) {
  static const RE2 shell_operator(R"([^'"\\]*(?:&&|\||;)|[\d&]?[<>].*|&)");
  Command command{.typed_in = typed_in};
  for (const auto& [word, spelling] : split_spelled(text, Quoting::shell)) {
    if (RE2::FullMatch(to_re2(spelling), shell_operator)) {
      throw BadInput(fmt::format(
          "no shell runs --command, so its {} would be an argument of the compiler. Write it as sh -c '...'.", word));
    }
    command.words.push_back(word == "{options}" && spelling != word ? options_as_one_word : word);
  }
  return command;
}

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

std::string describe(const Target& target, const DeviceInfo& facts) {
  if (!std::holds_alternative<Device>(target.compiler) || !facts.contains("device") || !facts.contains("platform"))
    return to_string(target);
  return fmt::format("{} ({})", facts.at("device"), facts.at("platform"));
}

}  // namespace clshrink::oracle
