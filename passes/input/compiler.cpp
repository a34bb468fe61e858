#include "passes/input/compiler.h"

#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendAction.h>
#include <clang/Lex/Preprocessor.h>
#include <clang/Lex/PreprocessorOptions.h>

#include "passes/input/files.h"

namespace clshrink::passes {

std::unique_ptr<clang::CompilerInstance> make_compiler(const std::string& path, const Options& options,
                                                       const std::vector<std::string>& arguments,
                                                       clang::DiagnosticConsumer& diagnostics) {
  std::vector<std::string> all = language_for(options.extension).clang_arguments(options);
  all.insert(all.end(),
             {"-fno-spell-checking", "-fno-caret-diagnostics", "-fbracket-depth", std::to_string(2 * deepest_nesting)});
  llvm::append_range(all, arguments);
  all.push_back(path);
  std::vector<const char*> words;
  for (const std::string& word : llvm::drop_begin(all)) words.push_back(word.c_str());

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

}  // namespace clshrink::passes
