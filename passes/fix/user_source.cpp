#include "passes/fix/user_source.h"

#include "passes/input/lexing.h"

namespace clshrink::passes {

using namespace clang;

// Clang ends "(float4)(0.0f)" before its last parenthesis.
Span UserSource::span(SourceRange range) const {
  Span bytes = written(program, range);
  const auto next = [&] { return static_cast<Index>(text.find_first_not_of(" \t\r\n", bytes.end)); };
  if (!bytes.valid() || !text.substr(next()).starts_with(")")) return bytes;
  const std::vector<Token> tokens = lex((*this)[bytes]);
  auto open = std::ranges::count(tokens, "(", &Token::text) - std::ranges::count(tokens, ")", &Token::text);
  // A lone parenthesis is asked for as itself.
  while (tokens.size() > 1 && open-- > 0 && text.substr(next()).starts_with(")")) bytes.end = next() + 1;
  return bytes;
}

Span UserSource::statement(const Stmt* node) const {
  Span bytes = span(node);
  const Stmt* last = node;
  while (!isa<DoStmt>(last) && !bodies_of(last).empty()) last = bodies_of(last).back();
  if (!bytes.valid() || isa<CompoundStmt, NullStmt, DeclStmt>(last)) return bytes;
  const auto next = static_cast<Index>(text.find_first_not_of(" \t\r\n", bytes.end));
  return text.substr(next).starts_with(";") ? Span{bytes.begin, next + 1} : Span{};
}

Index UserSource::start_of(SourceLocation place) const {
  const bool is_reachable =
      place.isFileID() ||
      Lexer::isAtStartOfMacroExpansion(place, program.tree().getSourceManager(), program.tree().getLangOpts());
  return is_reachable ? offset_of(program, place) : Span::nowhere;
}

Span UserSource::line_around(Index offset) const {
  return {static_cast<Index>(text.take_front(offset).find_last_of("\r\n") + 1),
          static_cast<Index>(std::min(text.find_first_of("\r\n", offset), text.size()))};
}

std::string UserSource::indent_at(Index offset) const {
  const std::string line = (*this)[line_around(offset)];
  return line.substr(0, line.find_first_not_of(" \t"));
}

Span UserSource::lines_of(const FunctionDecl* function) const {
  if (function->getEndLoc().isMacroID()) return {};
  const Span bytes = bytes_of(program, function);
  const Span lines{line_around(bytes.begin).begin, line_around(bytes.end).end};
  const StringRef after = text.slice(bytes.end, lines.end).trim("; \t");
  const bool shares_a_line = text.slice(lines.begin, bytes.begin).find_first_of(";}/") != StringRef::npos ||
                             !(after.empty() || after.starts_with("//"));
  return shares_a_line || configuration.straddles_branch(lines) ? Span{} : lines;
}

bool UserSource::is_shared_with_host(const FunctionDecl* function) const {
  if (language.device_macro.empty()) return false;
  const SourceManager& sources = program.tree().getSourceManager();
  const auto file_at = [&](SourceLocation place) { return StringRef(sources.getPresumedLoc(place).getFilename()); };
  // The text begins and ends in the kernel's own file, which has a #line directive only after a header.
  const StringRef file = file_at(function->getLocation());
  const bool is_in_header = file != file_at(sources.getLocForEndOfFile(sources.getMainFileID())) &&
                            file != sources.getBufferName(sources.getLocForStartOfFile(sources.getMainFileID()));
  return (is_in_header && !is_kernel(function)) || function->hasAttr<CUDAHostAttr>() ||
         configuration.has_macro({bytes_of(program, function).begin, offset_of(program, function->getLocation())});
}

bool UserSource::is_plain(const Stmt* node) const {
  const auto is_directive = [](const Token& token) {
    const auto words = directive_words(token);
    return !words.empty() && !(words[0] == "pragma" && words.size() > 1 && words[1].ends_with("unroll"));
  };
  return remembered(node, [&] {
    return span(node).valid() && !configuration.has_code_macro(span(node)) &&
           llvm::none_of(lex((*this)[span(node)]), is_directive) &&
           llvm::none_of(program.within(node), llvm::IsaPred<GotoStmt, LabelStmt, BlockExpr, StmtExpr>);
  });
}

bool UserSource::declares_type(const Stmt* node) const {
  const auto is_type = [](const Stmt* each) {
    return isa<DeclStmt>(each) && !llvm::all_of(cast<DeclStmt>(each)->decls(), llvm::IsaPred<VarDecl>);
  };
  return remembered(node, [&] { return llvm::any_of(program.within(node), is_type); });
}

const Stmt* UserSource::break_target(const Stmt* node) const {
  return program.around(node, [](const Stmt* outer) { return is_loop(outer) || isa<SwitchStmt>(outer); });
}

std::string UserSource::unused_name(const std::vector<std::string>& names) const {
  const auto is_free = [&](const std::string& name) {
    const auto known = program.tree().Idents.find(name);
    return !configuration.is_mentioned(name) &&
           (known == program.tree().Idents.end() || !known->second->hadMacroDefinition());
  };
  const auto free = llvm::find_if(names, is_free);
  std::string name = free != names.end() ? *free : names.back();
  while (!is_free(name)) name += '_';
  return name;
}

std::string UserSource::declaration(QualType type, const std::string& name) const {
  std::string spelling;
  llvm::raw_string_ostream stream(spelling);
  program.tree().removeAddrSpaceQualType(type).print(stream, program.tree().getPrintingPolicy(), name);
  return spelling;
}

Index UserSource::next_line(Index offset) const {
  const Index end = line_around(offset).end;
  return end + (text.substr(end).starts_with("\r\n") ? 2 : 1);
}

SourceEdits& SourceEdits::replace(Span bytes, std::string text) {
  is_possible_ &= bytes.valid();
  if (!is_possible_) return *this;
  const auto earlier =
      llvm::find_if(edits_, [&](const TextEdit& edit) { return edit.offset == bytes.begin && edit.length == 0; });
  if (bytes.size() == 0 && earlier != edits_.end()) {
    earlier->text += text;
    return *this;
  }
  edits_.push_back(
      {bytes.begin, std::min(bytes.end, source_->line_around(bytes.begin).end) - bytes.begin, std::move(text)});
  for (Index line = source_->next_line(bytes.begin); line < bytes.end; line = source_->next_line(line)) {
    const Span piece{line, std::min(bytes.end, source_->next_line(line))};
    if (piece.end == source_->next_line(line) || !StringRef((*source_)[piece]).trim().empty())
      edits_.push_back({line, piece.size(), ""});
  }
  return *this;
}

SourceEdits& SourceEdits::remove(Span bytes) {
  if (!bytes.valid()) return replace(bytes, "");
  const Span line = source_->line_around(bytes.begin);
  if (StringRef((*source_)[line]).trim() != (*source_)[bytes]) return replace(bytes, "");
  edits_.push_back({line.begin, source_->next_line(line.begin) - line.begin, ""});
  return *this;
}

}  // namespace clshrink::passes
