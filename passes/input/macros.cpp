#include "passes/input/macros.h"

#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendActions.h>
#include <clang/Lex/Preprocessor.h>
#include <fmt/format.h>
#include <llvm/Support/Regex.h>

#include "passes/input/compiler.h"
#include "passes/input/lexing.h"

namespace clshrink::passes {
namespace {

class ListMacros : public clang::PreprocessOnlyAction {
 public:
  Macros macros;

 private:
  void EndSourceFileAction() override {
    const clang::Preprocessor& preprocessor = getCompilerInstance().getPreprocessor();
    for (const auto& entry : preprocessor.macros()) {
      const clang::MacroInfo* macro = preprocessor.getMacroInfo(entry.first);
      if (macro == nullptr || macro->isBuiltinMacro()) continue;
      std::string& value = macros[entry.first->getName().str()];
      if (macro->isFunctionLike()) {
        value = entry.first->getName();
        continue;
      }
      for (const clang::Token& token : macro->tokens()) value += preprocessor.getSpelling(token) + ' ';
    }
  }
};

const Macros& built_in_macros(const Options& options) {
  static std::map<std::vector<std::string>, Macros> known;
  const auto [entry, is_new] = known.try_emplace(language_for(options.extension).clang_arguments(options));
  if (is_new) {
    clang::IgnoringDiagConsumer ignored;
    const auto compiler = make_compiler("/empty.cl", options, {}, ignored);
    provide_file(*compiler, "/empty.cl", "");
    ListMacros action;
    compiler->ExecuteAction(action);
    entry->second = std::move(action.macros);
    if (entry->second.contains("__OPENCL_C_VERSION__"))
      entry->second.try_emplace("__OPENCL_VERSION__", "__OPENCL_C_VERSION__");
  }
  return entry->second;
}

bool varies_by_target(std::string_view name) {
  return name.starts_with("__") || name.starts_with("cl_") || name.starts_with("FP_FAST");
}

// The toolkit's headers must take us for the target. They are read only for their macros, so they need not parse.
std::string as_the_target(const Predefined& predefined, const Toolkit& toolkit) {
  std::string directives;
  for (const auto& [name, value] : built_in_macros(predefined.options))
    if (!predefined.asked.contains(name) && value != name) directives += fmt::format("#define {} {}\n", name, value);
  for (const auto& [name, value] : predefined.defined)
    if (!toolkit.keywords.contains(name)) directives += fmt::format("#define {} {}\n", name, value);
  if (predefined.asked.contains("__clang__") && !predefined.defined.contains("__clang__")) {
    for (const char* name :
         {"__has_feature", "__has_extension", "__has_warning", "__has_declspec_attribute", "__is_identifier"})
      directives += fmt::format("#undef {}\n", name);
  }
  return directives + predefined.options.definitions + toolkit.targets_first_lines;
}

// What tells one compiler from another. The toolkit's and the system's headers define all else.
std::set<std::string> compilers_macros(const Predefined& predefined, const MacroUse& use, const Toolkit& toolkit) {
  static const llvm::Regex telling("^__(clang(_m[a-z]+)?__|llvm__|GNUC|GNUG|cplusplus|cpp_|AMDGCN|HIP_)");
  std::set<std::string> names = toolkit.macros_to_ask;
  for (const auto& [name, value] : built_in_macros(predefined.options))
    if (telling.match(name)) names.insert(name);
  for (const std::string& name : use.tested)
    if (name.starts_with("__") && !use.defined.contains(name) && !name.starts_with("__cpp_lib")) names.insert(name);
  return names;
}

}  // namespace

void MacroUse::add(const std::vector<Token>& tokens) {
  for (const Token& token : tokens) {
    const std::vector<std::string> words = directive_words(token);
    if (words.size() < 2) continue;
    includes |= words[0] == "include" || llvm::is_contained(words, "__has_include");
    tests_features |= llvm::any_of(
        words, [](const std::string& word) { return word.starts_with("__has_") && word != "__has_include"; });
    if (words[0] == "define") defined.insert(words[1]);
    if (words[0] == "ifdef" || words[0] == "ifndef") tested.insert(words[1]);
    if (words[0] != "if" && words[0] != "elif") continue;
    for (std::size_t at = 1; at < words.size(); ++at) {
      if (!is_word(words[at]) || words[at] == "defined" || words[at].starts_with("__has_")) continue;
      tested.insert(words[at]);
      const std::string& before = words[at - (words[at - 1] == "(" ? 2 : 1)];
      if (before != "defined") evaluated.insert(words[at]);
    }
  }
}

std::string predefinitions(const Predefined& predefined, const MacroUse& use) {
  if (const auto& toolkit = language_for(predefined.options.extension).toolkit)
    return as_the_target(predefined, *toolkit);
  std::string directives;
  for (const auto& [name, value] : built_in_macros(predefined.options)) {
    if (predefined.asked.contains(name)) continue;
    const bool expands =
        use.evaluated.contains(name) || name.starts_with("CL_VERSION_") || name.starts_with("__OPENCL_");
    directives += fmt::format("#define {} {}\n", name, expands ? value : name);
  }
  for (const auto& [name, value] : predefined.defined) directives += fmt::format("#define {} {}\n", name, value);
  return directives + predefined.options.definitions;
}

std::set<std::string> target_macros(const Predefined& predefined, const MacroUse& use) {
  if (const auto& toolkit = language_for(predefined.options.extension).toolkit)
    return compilers_macros(predefined, use, *toolkit);
  MacroUse options;
  options.add(lex(predefined.options.definitions));
  std::set<std::string> names;
  for (const std::string& name : use.tested) {
    if (options.defined.contains(name)) continue;
    const bool known = use.defined.contains(name) || built_in_macros(predefined.options).contains(name);
    if (!known || varies_by_target(name)) names.insert(name);
  }
  return names;
}

}  // namespace clshrink::passes
