#include "passes/input/compiler.h"

#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendAction.h>
#include <clang/Frontend/Utils.h>
#include <clang/Lex/Preprocessor.h>
#include <clang/Lex/PreprocessorOptions.h>
#include <llvm/Support/VirtualFileSystem.h>

namespace clshrink::passes {

namespace {

constexpr const char* our_folder = "/clshrink";

// Clang's driver searches the disk for the system's folders, so its answers are kept.
const clang::CompilerInvocation& invocation_for(const std::vector<std::string>& arguments) {
  static std::map<std::vector<std::string>, std::unique_ptr<clang::CompilerInvocation>> known;
  std::unique_ptr<clang::CompilerInvocation>& invocation = known[arguments];
  if (invocation) return *invocation;
  std::vector<const char*> words;
  for (const std::string& word : arguments) words.push_back(word.c_str());
  const auto engine =
      clang::CompilerInstance::createDiagnostics(new clang::DiagnosticOptions, new clang::IgnoringDiagConsumer);
  if (arguments.front() != "-cc1")
    invocation = clang::createInvocation(words, {.Diags = engine, .RecoverOnError = true});
  if (!invocation) {
    invocation = std::make_unique<clang::CompilerInvocation>();
    clang::CompilerInvocation::CreateFromArgs(*invocation, llvm::ArrayRef(words).drop_front(), *engine);
  }
  invocation->getFrontendOpts().DisableFree = false;
  invocation->getDiagnosticOpts().ShowCarets = false;  // or Clang prints a count of errors
  invocation->getLangOpts().SpellChecking = false;
  invocation->getLangOpts().BracketDepth = 2 * deepest_nesting;
  return *invocation;
}

}  // namespace

llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> files_with(const Toolkit& toolkit) {
  const auto ours = llvm::makeIntrusiveRefCnt<llvm::vfs::InMemoryFileSystem>();
  for (const auto& [name, text] : toolkit.our_headers)
    ours->addFile(llvm::Twine(our_folder) + "/" + name, 0, llvm::MemoryBuffer::getMemBuffer(text));
  auto files = llvm::makeIntrusiveRefCnt<llvm::vfs::OverlayFileSystem>(llvm::vfs::getRealFileSystem());
  files->pushOverlay(ours);
  return files;
}

std::unique_ptr<clang::CompilerInstance> make_compiler(const std::string& path, const Options& options,
                                                       const std::vector<std::string>& arguments,
                                                       clang::DiagnosticConsumer& diagnostics) {
  const Language& language = language_for(options.extension);
  std::vector<std::string> all = language.clang_arguments(options);
  if (language.toolkit) {
    for (const std::string& folder : options.include_folders) all.push_back("-I" + folder);
    all.insert(all.end(), {"-idirafter", our_folder});
  }
  llvm::append_range(all, arguments);
  all.push_back(path);

  auto compiler = std::make_unique<clang::CompilerInstance>();
  compiler->setInvocation(std::make_shared<clang::CompilerInvocation>(invocation_for(all)));
  compiler->createDiagnostics(&diagnostics, false);
  if (language.toolkit) compiler->createFileManager(files_with(*language.toolkit));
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
