#include "passes/input/language.h"

#include <llvm/ADT/StringRef.h>

#include <set>

namespace clshrink::passes {

std::vector<std::string> language_options(const Options& options) {
  static const std::set<std::string> known{"-cl-std=CL1.0",         "-cl-std=CL1.1",
                                           "-cl-std=CL1.2",         "-cl-std=CL2.0",
                                           "-cl-std=CL3.0",         "-cl-std=CLC++",
                                           "-cl-std=CLC++1.0",      "-cl-std=CLC++2021",
                                           "-cl-fast-relaxed-math", "-cl-single-precision-constant"};
  std::vector<std::string> language;
  for (std::string option : options.flags) {
    constexpr std::string_view standard = "-cl-std=";
    if (option.starts_with(standard))
      option = std::string(standard) + llvm::StringRef(option).substr(standard.size()).upper();
    if (known.contains(option)) language.push_back(option);
  }
  return language;
}

}  // namespace clshrink::passes
