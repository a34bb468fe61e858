// Reads a kernel and its headers into one text. Clang's preprocessor tells which headers count.
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Lex/Preprocessor.h>
#include <fmt/format.h>

#include <filesystem>

#include "passes/source/compiler.h"
#include "passes/source/files.h"
#include "passes/source/lexing.h"
#include "passes/source/macros.h"
#include "passes/source/options.h"

namespace clshrink::passes {
namespace {

// Follows the preprocessor through the files, and pastes each header where it is included.
class Paster : public clang::PPCallbacks {
 public:
  Paster(const clang::SourceManager& sources, Source& source) : sources_(sources), source_(source) {}

  void LexedFileChanged(clang::FileID file, LexedFileChangeReason reason, clang::SrcMgr::CharacteristicKind /*kind*/,
                        clang::FileID previous, clang::SourceLocation /*place*/) override {
    if (reason == LexedFileChangeReason::EnterFile) {
      enter(file);
    } else if (!open_.empty() && open_.back().id == previous) {
      leave();
    }
  }

  // NOLINTNEXTLINE(readability-function-size): the parameters are Clang's
  void InclusionDirective(clang::SourceLocation hash, const clang::Token& /*keyword*/, llvm::StringRef name,
                          bool /*angled*/, clang::CharSourceRange range, clang::OptionalFileEntryRef file,
                          llvm::StringRef /*folder*/, llvm::StringRef /*relative*/, const clang::Module* /*module*/,
                          bool /*imported*/, clang::SrcMgr::CharacteristicKind /*kind*/) override {
    const auto [includer, offset] = sources_.getDecomposedLoc(hash);
    if (!file) source_.missing_headers.push_back(name.str());
    if (!file || open_.empty() || open_.back().id != includer) return;
    paste_up_to(offset);
    const llvm::StringRef text = sources_.getBufferData(includer);
    const unsigned name_end = sources_.getFileOffset(sources_.getExpansionRange(range.getEnd()).getEnd());
    // What follows the name may open a comment, so only a plain rest of the line is dropped.
    const std::size_t line_end = text.find('\n', name_end);
    const std::size_t rest_end = std::min(line_end, text.find("//", name_end));
    open_.back().done = std::min(line_end, text.substr(0, rest_end).find("/*", name_end));
  }

  void EndOfMainFile() override {
    while (!open_.empty()) leave();
  }

 private:
  struct OpenFile {
    clang::FileID id;
    std::size_t done = 0;
  };

  void enter(clang::FileID file) {
    if (!sources_.getFileEntryRefForID(file)) return;  // the predefinitions
    const llvm::MemoryBufferRef buffer = sources_.getBufferOrFake(file);
    const auto known = std::ranges::find(source_.files, buffer.getBufferIdentifier(), &SourceFile::path);
    indices_[file] = static_cast<Index>(known - source_.files.begin());
    if (known == source_.files.end())
      source_.files.push_back({buffer.getBufferIdentifier().str(), buffer.getBuffer().str()});
    open_.push_back({file});
    if (open_.size() > 1) mark_line();
  }

  void leave() {
    paste_up_to(llvm::StringRef::npos);
    open_.pop_back();
    if (!open_.empty()) mark_line();
  }

  void mark_line() {
    const auto& [file, done] = open_.back();
    if (!source_.text.empty() && !source_.text.ends_with('\n')) source_.text += '\n';
    source_.text +=
        line_directive(sources_.getLineNumber(file, static_cast<unsigned>(done)), source_.files[indices_[file]]);
  }

  void paste_up_to(std::size_t end) {
    source_.text += sources_.getBufferData(open_.back().id).slice(open_.back().done, end);
  }

  const clang::SourceManager& sources_;
  Source& source_;
  std::vector<OpenFile> open_;
  std::map<clang::FileID, Index> indices_;
};

Source paste_headers(const Read& request, const MacroUse& use) {
  const std::vector<std::string>& options = request.predefined.options;
  std::vector<std::string> arguments;
  for (const std::string& folder : values_of("-I", options)) arguments.push_back("-I" + folder);
  arguments.push_back("-I" + std::filesystem::path(request.path).parent_path().string());
  arguments.emplace_back("-I.");
  std::string first_lines = predefinitions(request.predefined, use);
  for (const std::string& header : values_of("-include", options))
    first_lines += fmt::format("#include \"{}\"\n", header);

  Source source{.has_includes = true};
  clang::IgnoringDiagConsumer ignored;
  const auto compiler = make_compiler(request.path, arguments, ignored);
  compiler->createFileManager(forgiving_files(source.refusal));
  preprocess(*compiler, first_lines, [&](clang::Preprocessor& preprocessor) {
    preprocessor.addPPCallbacks(std::make_unique<Paster>(preprocessor.getSourceManager(), source));
    preprocessor.SetMacroExpansionOnlyInDirectives();
    preprocessor.EnterMainSourceFile();
    clang::Token token;
    for (preprocessor.Lex(token); token.isNot(clang::tok::eof); preprocessor.Lex(token)) {
      if (source.text.size() <= most_source_bytes) continue;
      source.refusal =
          fmt::format("{} has more than {} MB with its headers, which is the limit. Does a header include itself?",
                      request.path, most_source_bytes >> 20);
      return;
    }
  });
  if (!source.refusal.empty()) throw Refusal(source.refusal);
  return source;
}

// An #include that is left lies in a branch that the target skips, unless its header is missing.
void blank_unused_includes(Source& source) {
  std::set<Index> lines;
  for (const Token& token : lex(source.text)) {
    const auto words = token.whole_line ? directive_words(token) : std::vector<std::string>{};
    if (words == std::vector<std::string>{"pragma", "once"}) lines.insert(token.origin.line);
    if (!words.empty() && words[0] == "include" && source.missing_headers.empty()) lines.insert(token.origin.line);
  }
  Index line = 1;
  std::erase_if(source.text, [&](char letter) {
    if (letter == '\n') ++line;
    return letter != '\n' && lines.contains(line);
  });
}

Source read(const Read& request) {
  const std::string text = read_text(request.path);
  const std::vector<Token> tokens = lex(text);
  if (tokens.empty()) throw Refusal(fmt::format("{} holds no code. Give the path of a kernel file.", request.path));
  check_limits(tokens, request.path);
  MacroUse use;
  use.add(tokens);
  Source source{.files = {{request.path, text}}, .text = text};
  if (use.includes || !values_of("-include", request.predefined.options).empty()) {
    // The headers decide which built-in macros are needed for their value, so a second run may differ.
    source = paste_headers(request, use);
    const std::set<std::string> evaluated = use.evaluated;
    for (const SourceFile& header : llvm::drop_begin(source.files)) use.add(lex(header.text));
    if (use.evaluated != evaluated) source = paste_headers(request, use);
    blank_unused_includes(source);
  }
  source.target_macros = target_macros(request.predefined, use);
  return source;
}

}  // namespace

Source answer(const Read& request) {
  try {
    return read(request);
  } catch (const Refusal& refusal) {
    return {.refusal = refusal.what()};
  }
}

std::string answer(const Decode& request) {
  try {
    return read_text(request.path);
  } catch (const Refusal&) {
    return "";
  }
}

}  // namespace clshrink::passes
