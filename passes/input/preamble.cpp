#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/PrecompiledPreamble.h>
#include <clang/Lex/PreprocessorOptions.h>

#include <list>

#include "passes/input/compiler.h"
#include "passes/input/lexing.h"

namespace clshrink::passes {
namespace {

struct Precompiled {
  std::vector<std::string> key;
  llvm::ErrorOr<clang::PrecompiledPreamble> headers;
};

// Each takes some 30 MB, and a reduction needs one or two.
const Precompiled& precompiled(const std::string& text, const Options& options, const Toolkit& toolkit) {
  constexpr std::size_t max_kept = 4;
  static std::list<Precompiled> kept;
  std::vector<std::string> key = language_for(options.extension).clang_arguments(options);
  key.push_back(text);
  if (const auto known = std::ranges::find(kept, key, &Precompiled::key); known != kept.end()) return *known;

  clang::IgnoringDiagConsumer ignored;
  const auto compiler = make_compiler("/preamble.h", options, {"-w"}, ignored);
  // An error here would count for every kernel, and switch off the checks for unset variables.
  compiler->getDiagnostics().setSuppressAllDiagnostics(true);
  compiler->getLangOpts().PCHInstantiateTemplates = true;  // or each parse would, in ten times the time
  clang::PreambleCallbacks none;
  if (kept.size() == max_kept) kept.pop_front();
  return kept.emplace_back(key, clang::PrecompiledPreamble::Build(
                                    compiler->getInvocation(), llvm::MemoryBuffer::getMemBuffer(text).get(),
                                    {static_cast<unsigned>(text.size()), true}, compiler->getDiagnostics(),
                                    files_with(toolkit), compiler->getPCHContainerOperations(), true, "", none));
}

}  // namespace

std::string leading_includes(const std::string& text) {
  constexpr std::size_t max_bytes = 1 << 16;
  std::string includes, lines;
  for (const Token& token : lex(text.substr(0, text.rfind('\n', max_bytes)))) {
    const std::vector<std::string> words = directive_words(token);
    if (words.empty() || !llvm::is_contained({"include", "define", "undef", "line"}, words[0])) break;
    if (words[0] != "line") lines += token.text + '\n';
    if (words[0] == "include") includes = lines;
  }
  return includes;
}

void use_preamble(clang::CompilerInstance& compiler, const Dialect& dialect, const Toolkit& toolkit) {
  const std::string text = dialect.options.definitions + toolkit.first_lines + dialect.includes;
  const auto& headers = precompiled(text, dialect.options, toolkit).headers;
  if (!headers) return;
  llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> files = files_with(toolkit);
  const auto unused = llvm::MemoryBuffer::getMemBuffer("");
  headers->OverridePreamble(compiler.getInvocation(), files, unused.get());
  compiler.createFileManager(files);
  // The kernel is another file than the preamble, so none of it is skipped.
  clang::PreprocessorOptions& preprocessor = compiler.getPreprocessorOpts();
  preprocessor.clearRemappedFiles();
  preprocessor.PrecompiledPreambleBytes = {0, true};
}

}  // namespace clshrink::passes
