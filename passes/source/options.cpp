#include "passes/source/options.h"

#include <fmt/format.h>
#include <llvm/ADT/StringRef.h>

#include <set>

namespace clshrink::passes {

std::vector<std::string> values_of(const std::string& flag, const std::vector<std::string>& options) {
  std::vector<std::string> values;
  for (std::size_t at = 0; at < options.size(); ++at) {
    if (options[at] == flag && at + 1 < options.size()) {
      values.push_back(options[++at]);
    } else if (options[at].starts_with(flag)) {
      values.push_back(options[at].substr(flag.size()));
    }
  }
  return values;
}

std::vector<std::string> language_options(const std::vector<std::string>& options) {
  static const std::set<std::string> known{"-cl-std=CL1.0",         "-cl-std=CL1.1",
                                           "-cl-std=CL1.2",         "-cl-std=CL2.0",
                                           "-cl-std=CL3.0",         "-cl-std=CLC++",
                                           "-cl-std=CLC++1.0",      "-cl-std=CLC++2021",
                                           "-cl-fast-relaxed-math", "-cl-single-precision-constant"};
  std::vector<std::string> language;
  for (std::string option : options) {
    constexpr std::string_view standard = "-cl-std=";
    if (option.starts_with(standard))
      option = std::string(standard) + llvm::StringRef(option).substr(standard.size()).upper();
    if (known.contains(option)) language.push_back(option);
  }
  return language;
}

std::string macro_definitions(const std::vector<std::string>& options) {
  std::string directives;
  for (std::size_t at = 0; at < options.size(); ++at) {
    const std::string& option = options[at];
    if (!option.starts_with("-D") && !option.starts_with("-U")) continue;
    const std::string definition = option.size() == 2 && at + 1 < options.size() ? options[++at] : option.substr(2);
    const auto [name, value] = llvm::StringRef(definition).split('=');
    directives += fmt::format("#undef {}\n", name.split('(').first.str());
    if (option.starts_with("-U")) continue;
    const bool has_value = name.size() < definition.size();
    directives += fmt::format("#define {} {}\n", name.str(), has_value ? value.split('\n').first.str() : "1");
  }
  return directives;
}

}  // namespace clshrink::passes
