#include "passes/source/compiler.h"

#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendAction.h>
#include <clang/Lex/Preprocessor.h>
#include <clang/Lex/PreprocessorOptions.h>
#include <fmt/format.h>

#include <set>

#include "passes/source/files.h"

namespace clshrink::passes {

std::unique_ptr<clang::CompilerInstance> make_compiler(const std::string& path,
                                                       const std::vector<std::string>& arguments,
                                                       clang::DiagnosticConsumer& diagnostics) {
  static const std::string depth = std::to_string(2 * deepest_nesting);
  static const std::string headers = CLANG_RESOURCES "/include";
  std::vector<const char*> words{"-triple",
                                 "spir64-unknown-unknown",
                                 "-x",
                                 "cl",
                                 "-cl-std=CL1.2",
                                 "-cl-ext=+all",
                                 "-finclude-default-header",
                                 "-fdeclare-opencl-builtins",
                                 "-fno-spell-checking",
                                 "-fno-caret-diagnostics",
                                 "-fbracket-depth",
                                 depth.c_str(),
                                 "-nostdsysteminc",
                                 "-internal-isystem",
                                 headers.c_str()};
  for (const std::string& argument : arguments) words.push_back(argument.c_str());
  words.push_back(path.c_str());

  auto compiler = std::make_unique<clang::CompilerInstance>();
  clang::IgnoringDiagConsumer ignored;
  clang::DiagnosticsEngine engine(new clang::DiagnosticIDs, new clang::DiagnosticOptions, &ignored, false);
  clang::CompilerInvocation::CreateFromArgs(compiler->getInvocation(), words, engine);
  compiler->getDiagnosticOpts().ShowCarets = false;  // or Clang prints a count of errors
  compiler->createDiagnostics(&diagnostics, false);
  return compiler;
}

void provide_file(clang::CompilerInstance& compiler, const std::string& path, const std::string& text) {
  compiler.getPreprocessorOpts().addRemappedFile(path, llvm::MemoryBuffer::getMemBufferCopy(text, path).release());
}

void preprocess(clang::CompilerInstance& compiler, const std::string& predefinitions,
                const std::function<void(clang::Preprocessor&)>& run) {
  struct Action : clang::PreprocessorFrontendAction {
    std::function<void()> execute;
    void ExecuteAction() override { execute(); }
  };
  Action action;
  action.execute = [&] {
    compiler.getPreprocessor().setPredefines(predefinitions);
    compiler.getPreprocessor().SetSuppressIncludeNotFoundError(true);
    run(compiler.getPreprocessor());
  };
  compiler.getPreprocessorOpts().DisablePragmaDebugCrash = true;
  compiler.ExecuteAction(action);
}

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
  for (const std::string& definition : values_of("-D", options)) {
    const auto [name, value] = llvm::StringRef(definition).split('=');
    const bool has_value = name.size() < definition.size();
    directives += fmt::format("#undef {}\n#define {} {}\n", name.split('(').first.str(), name.str(),
                              has_value ? value.split('\n').first.str() : "1");
  }
  for (const std::string& name : values_of("-U", options)) directives += fmt::format("#undef {}\n", name);
  return directives;
}

}  // namespace clshrink::passes
