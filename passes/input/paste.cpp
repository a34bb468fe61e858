#include "passes/input/paste.h"

#include <clang/Frontend/CompilerInstance.h>
#include <clang/Lex/Preprocessor.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <filesystem>

#include "passes/input/compiler.h"
#include "passes/input/files.h"
#include "passes/input/lexing.h"
#include "passes/input/macros.h"
#include "passes/input/public_headers.h"

namespace clshrink::passes {
namespace {

using clang::FileID;
using clang::SourceLocation;
using llvm::StringRef;

// Follows the preprocessor through the files.
class Paster : public clang::PPCallbacks {
 public:
  Paster(clang::Preprocessor& preprocessor, const Read& request, Source& source, Sides& sides)
      : preprocessor_(preprocessor),
        sources_(preprocessor.getSourceManager()),
        toolkit_(language_for(request.predefined.options.extension).toolkit),
        in_all_branches_(request.in_all_branches && !toolkit_),
        options_(request.predefined.options),
        source_(source),
        sides_(sides) {
    source_.files.push_back({request.path, sources_.getBufferData(sources_.getMainFileID()).str()});
  }

  void LexedFileChanged(FileID file, LexedFileChangeReason reason, clang::SrcMgr::CharacteristicKind kind,
                        FileID previous, SourceLocation /*place*/) override {
    if (reason == LexedFileChangeReason::EnterFile) {
      if (pastes_next_ && directive_) sides_.own[*directive_].is_entered = true;
      if (pastes_next_) enter(file, kind != clang::SrcMgr::C_User);
    } else if (is_current(previous)) {
      leave();
    }
  }

  // NOLINTNEXTLINE(readability-function-size): the parameters are Clang's
  void InclusionDirective(SourceLocation hash, const clang::Token& /*keyword*/, StringRef name, bool /*angled*/,
                          clang::CharSourceRange range, clang::OptionalFileEntryRef file, StringRef folder,
                          StringRef /*relative*/, const clang::Module* /*module*/, bool /*imported*/,
                          clang::SrcMgr::CharacteristicKind /*kind*/) override {
    const auto [includer, offset] = sources_.getDecomposedLoc(hash);
    const bool is_asked_by_user = is_current(includer) || includer == preprocessor_.getPredefinesFileID();
    if (!file && is_asked_by_user) source_.missing_headers.push_back(name.str());
    pastes_next_ = is_asked_by_user && !(file && stays_included(name, *file, folder));
    directive_.reset();
    if (!file || !pastes_next_ || !is_current(includer)) return;
    Inclusion& inclusion = sides_.own[directive_.emplace(path(), offset)];
    inclusion.name_end = sources_.getFileOffset(sources_.getExpansionRange(range.getEnd()).getEnd());
    inclusion.header = file->getName();
    drop_directive(offset, inclusion.name_end);
  }

  // The target may not have taken the branch in which the header was first included.
  void FileSkipped(const clang::FileEntryRef& file, const clang::Token& /*name*/,
                   clang::SrcMgr::CharacteristicKind /*kind*/) override {
    std::set<clang::FileEntryRef> pasted;
    if (in_all_branches_ || (directive_ && sides_.is_for_others(*directive_))) paste_whole(file, pasted);
  }

  void SourceRangeSkipped(clang::SourceRange range, SourceLocation /*endif*/) override {
    const auto [file, begin] = sources_.getDecomposedLoc(range.getBegin());
    std::set<clang::FileEntryRef> pasted;
    if (!is_current(file)) return;
    const std::size_t end = sources_.getFileOffset(range.getEnd());
    in_all_branches_ ? paste_includes(begin, end, pasted) : paste_for_other_sides(begin, end, pasted);
  }

  // The target gets no -I, so it could not find the header.
  void HasInclude(SourceLocation name, StringRef /*spelling*/, bool /*angled*/, clang::OptionalFileEntryRef file,
                  clang::SrcMgr::CharacteristicKind /*kind*/) override {
    const auto [asker, offset] = sources_.getDecomposedLoc(name);
    if (!file || !is_current(asker)) return;
    paste_up_to(text().take_front(offset).rfind("__has_include"));
    source_.text += '1';
    open_.back().done = text().find(')', offset) + 1;
  }

  void EndOfMainFile() override {
    while (!open_.empty()) leave();
  }

 private:
  struct OpenFile {
    FileID id;
    Index index = 0;  // in Source::files
    bool is_system = false;
    std::size_t done = 0;
  };

  bool is_current(FileID file) const { return !open_.empty() && open_.back().id == file; }
  const std::string& path() const { return source_.files[open_.back().index].path; }
  StringRef text() const { return sources_.getBufferData(open_.back().id).split('\0').first; }

  // A library that comes with the toolkit, such as Thrust, is pasted in too, so that it can be cut.
  bool stays_included(StringRef name, clang::FileEntryRef file, StringRef folder) const {
    return toolkit_ && (!name.contains('/') || toolkit_->own_folders.contains(name.split('/').first.str())) &&
           is_public_header(preprocessor_, file, folder);
  }

  void enter(FileID file, bool is_in_compilers_folder = false) {
    if (!sources_.getFileEntryRefForID(file)) return;  // the predefinitions
    const llvm::MemoryBufferRef buffer = sources_.getBufferOrFake(file);
    const std::string path = absolute_path(buffer.getBufferIdentifier().str());
    const auto known = file == sources_.getMainFileID() ? source_.files.begin()
                                                        : std::ranges::find(source_.files, path, &SourceFile::path);
    const auto holds_it = [&](const std::string& folder) { return path.starts_with(absolute_path(folder + "/")); };
    const bool is_system =
        keeps_system_headers_ && !open_.empty() &&
        (is_in_compilers_folder || open_.back().is_system || llvm::any_of(options_.system_folders, holds_it) ||
         buffer.getBuffer().contains(" system_header"));
    open_.push_back({file, static_cast<Index>(known - source_.files.begin()), is_system});
    if (known == source_.files.end()) source_.files.push_back({path, buffer.getBuffer().str()});
    if (open_.size() > 1) mark_line();
  }

  void leave() {
    paste_up_to(StringRef::npos);
    if (guarded_.erase(open_.back().id)) source_.text += fmt::format("\n#define {}\n#endif\n", guard());
    open_.pop_back();
    if (!open_.empty()) mark_line();
  }

  std::string guard() const { return fmt::format("CLSHRINK_ONCE_{}", open_.back().index); }

  void mark_line() {
    const auto& [file, index, is_system, done] = open_.back();
    if (!source_.text.empty() && !source_.text.ends_with('\n')) source_.text += '\n';
    if (std::exchange(is_in_system_, is_system) != is_system) source_.text += system_marker(is_system);
    source_.text += line_directive(sources_.getLineNumber(file, static_cast<unsigned>(done)), source_.files[index]);
  }

  // A byte-order mark, "#pragma once" and "#pragma GCC system_header" mean something only in a file of their own.
  void paste_up_to(std::size_t end) {
    for (const std::string_view whole : split_lines(text().slice(open_.back().done, end))) {
      StringRef line = whole;
      if (!source_.text.empty() && line.consume_front("\xEF\xBB\xBF")) source_.text += "   ";
      if (is_in_system_ && line.contains("system_header") && is_pragma(line.str(), "system_header"))
        line = line.substr(line.find("system_header") + std::size("system_header") - 1);
      if (line.contains("once") && is_pragma(line.str(), "once")) {
        if ((in_all_branches_ || !sides_.others.empty()) && guarded_.insert(open_.back().id).second)
          source_.text += "#ifndef " + guard();
        line = line.substr(line.find("once") + 4);
      }
      source_.text += line;
    }
  }

  static bool is_pragma(const std::string& line, StringRef last_word) {
    const std::vector<Token> tokens = lex(line);
    const std::vector<std::string> words = tokens.empty() ? std::vector<std::string>() : directive_words(tokens[0]);
    return words.size() > 1 && words.front() == "pragma" && words.back() == last_word;
  }

  // What follows the header's name may open a comment, so only a plain rest of the line is dropped.
  void drop_directive(std::size_t hash, std::size_t name_end) {
    paste_up_to(hash);
    const std::size_t line_end = std::min(text().find_first_of("\r\n", name_end), text().size());
    const std::size_t rest_end = std::min(line_end, text().find("//", name_end));
    open_.back().done = std::min(line_end, text().take_front(rest_end).find("/*", name_end));
  }

  // For text that the preprocessor passes over. An #include that names no file that we can find stays as it is.
  void paste_includes(std::size_t begin, std::size_t end, std::set<clang::FileEntryRef>& pasted) {
    const StringRef part = text().slice(begin, end);
    const std::vector<std::string_view> lines = split_lines(part);
    for (const Token& token : lex(part.str())) {
      if (!token.whole_line || !StringRef(token.text).drop_front().ltrim().starts_with("include")) continue;
      const StringRef line = lines[token.origin.line - 1];
      const std::size_t open = line.find_first_of("\"<", line.find('#')), close = line.find_first_of("\">", open + 1);
      if (open == StringRef::npos || close == StringRef::npos) continue;
      const auto file = find_header(line.slice(open + 1, close), line[open] == '<');
      if (!file) continue;
      const auto start = static_cast<std::size_t>(line.data() - text().data());
      drop_directive(start + line.find('#'), start + close);
      paste_whole(*file, pasted);
    }
  }

  // The same for text that only the other sides read.
  void paste_for_other_sides(std::size_t begin, std::size_t end, std::set<clang::FileEntryRef>& pasted) {
    const bool is_whole_header = end == StringRef::npos;
    for (const auto& [place, inclusion] :
         llvm::make_range(sides_.others.lower_bound({path(), begin}), sides_.others.lower_bound({path(), end}))) {
      drop_directive(place.second, inclusion.name_end);
      const auto header = preprocessor_.getFileManager().getOptionalFileRef(inclusion.header);
      if (header && (is_whole_header ? inclusion.is_entered : sides_.is_for_others(place)))
        paste_whole(*header, pasted);
    }
  }

  clang::OptionalFileEntryRef find_header(StringRef name, bool is_angled) {
    const clang::FileEntryRef includer = *sources_.getFileEntryRefForID(open_.back().id);
    const std::pair<clang::OptionalFileEntryRef, clang::DirectoryEntryRef> beside{includer, includer.getDir()};
    return preprocessor_.getHeaderSearchInfo().LookupFile(name, {}, is_angled, nullptr, nullptr, beside, nullptr,
                                                          nullptr, nullptr, nullptr, nullptr, nullptr);
  }

  // Each header only once for each skipped place, which ends cycles and keeps the text small.
  void paste_whole(clang::FileEntryRef file, std::set<clang::FileEntryRef>& pasted) {
    if (!pasted.insert(file).second) return;
    enter(sources_.createFileID(file, {}, clang::SrcMgr::C_User));
    in_all_branches_ ? paste_includes(0, StringRef::npos, pasted) : paste_for_other_sides(0, StringRef::npos, pasted);
    leave();
  }

  clang::Preprocessor& preprocessor_;
  clang::SourceManager& sources_;
  const std::optional<Toolkit>& toolkit_;
  bool in_all_branches_;
  const Options& options_;
  // A system header's warnings are not shown, which matters only where they would be errors.
  bool keeps_system_headers_ = options_.command.are_warnings_errors;
  bool is_in_system_ = false;
  bool pastes_next_ = true;                        // the file that is entered next
  std::optional<Inclusions::key_type> directive_;  // that includes it
  Source& source_;
  Sides& sides_;
  std::vector<OpenFile> open_;
  std::set<FileID> guarded_;  // open files whose "#pragma once" has become an #ifndef
};

// An #include that is left lies in a branch that the target skips.
void blank_includes(std::string& text) {
  std::vector<std::string_view> lines = split_lines(text);
  for (const Token& token : lex(text)) {
    const auto words = directive_words(token);
    std::string_view& line = lines[token.origin.line - 1];
    if (!words.empty() && words[0] == "include")
      line.remove_prefix(StringRef(line).take_until([](char c) { return c == '\r' || c == '\n'; }).size());
  }
  text = fmt::format("{}", fmt::join(lines, ""));
}

}  // namespace

Source paste_one_side(const Read& request, const MacroUse& use, Sides& sides) {
  const Options& options = request.predefined.options;
  // A toolkit's compiler finds headers as Clang does. OpenCL's drivers differ, so every way is tried for them.
  const bool has_toolkit = language_for(options.extension).toolkit.has_value();
  std::vector<std::string> arguments;
  if (!has_toolkit) {
    for (const std::string& folder : options.include_folders) arguments.push_back("-I" + folder);
    arguments.insert(arguments.end(), {"-I" + std::filesystem::path(request.path).parent_path().string(), "-I."});
  }
  std::string first_lines = predefinitions(request.predefined, use);
  for (const std::string& header : options.forced_headers) first_lines += fmt::format("#include \"{}\"\n", header);

  Source source{.has_includes = true};
  clang::IgnoringDiagConsumer ignored;
  const auto compiler = make_compiler(request.path, options, arguments, ignored);
  compiler->createFileManager(files_for_headers(options.extension, source));
  if (has_toolkit) provide_file(*compiler, request.path, read_text(request.path));
  preprocess(*compiler, first_lines, [&](clang::Preprocessor& preprocessor) {
    preprocessor.addPPCallbacks(std::make_unique<Paster>(preprocessor, request, source, sides));
    preprocessor.SetMacroExpansionOnlyInDirectives();
    preprocessor.EnterMainSourceFile();
    clang::Token token;
    for (preprocessor.Lex(token); token.isNot(clang::tok::eof); preprocessor.Lex(token)) {
      if (source.text.size() <= max_source_bytes) continue;
      source.refusal =
          fmt::format("{} has more than {} MB with its headers, which is the limit. Does a header include itself?",
                      request.path, max_source_bytes >> 20);
      return;
    }
  });
  if (!source.refusal.empty()) throw Refusal(source.refusal);
  // The target must get to say what is wrong with an #include that names no header.
  const bool has_bad_include = !source.missing_headers.empty() || compiler->getDiagnostics().hasErrorOccurred();
  if (!has_bad_include && !request.in_all_branches && !has_toolkit) blank_includes(source.text);
  return source;
}

}  // namespace clshrink::passes
