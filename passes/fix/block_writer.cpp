#include "passes/fix/block_writer.h"

namespace clshrink::passes {

using namespace clang;

BlockWriter::BlockWriter(const UserSource& source, const FunctionDecl* function) : edits(source), source_(source) {
  const Program& program = source.program;
  const Stmt* body = function->getBody();
  const std::string outer = source.indent_at(offset_of(program, body->getEndLoc()));
  const std::string inner = source.indent_at(offset_of(program, program.children(body).front()->getBeginLoc()));
  if (inner.size() > outer.size()) step_ = inner.substr(outer.size());
  const auto nodes = program.within(body).drop_front();
  if (const auto* block = llvm::find_if(nodes, llvm::IsaPred<CompoundStmt>); block != nodes.end())
    has_braces_on_own_lines_ = starts_line(offset_of(program, (*block)->getBeginLoc()));
}

bool BlockWriter::starts_line(Index offset) const {
  return source_.text.slice(source_.line_around(offset).begin, offset).trim().empty();
}

std::string BlockWriter::new_line_at(const Stmt* statement) const {
  return '\n' + source_.indent_at(offset_of(source_.program, statement->getBeginLoc())) + added_indent_;
}

std::string BlockWriter::opening_brace(const Stmt* owner) const {
  return (has_braces_on_own_lines_ ? new_line_at(owner) : " ") + '{';
}

// A new line goes after the comment that ends the old one.
Index BlockWriter::end_with_comment(Index end) const {
  if (end == Span::nowhere) return end;
  const Index line_end = source_.line_around(end).end;
  const StringRef rest = source_.text.slice(end, line_end).trim();
  return rest.starts_with("//") && !rest.ends_with("\\") ? line_end : end;
}

bool BlockWriter::ends_with_brace(const Stmt* statement) const {
  return source_[source_.statement(statement)].ends_with('}');
}

void BlockWriter::add_first(const CompoundStmt* block, const std::string& line) {
  edits.insert(end_with_comment(source_.span(block->getLBracLoc()).end),
               new_line_at(source_.program.children(block).front()) + line);
}

void BlockWriter::add_after(const Stmt* statement, const std::vector<std::string>& lines) {
  const Span whole = source_.statement(statement);
  const Stmt* owner = source_.program.parent(statement);
  const bool needs_braces = !isa<CompoundStmt>(owner);
  // An unroll hint must stand straight before its loop.
  if (!whole.valid() || (needs_braces && source_.unroll_hint(statement) != nullptr)) return void(edits.remove({}));

  std::string new_line = new_line_at(statement);
  if (needs_braces) {
    const auto before = static_cast<Index>(source_.text.take_front(whole.begin).rtrim().size());
    if (!starts_line(whole.begin)) {
      new_line = new_line_at(owner) + step_;
      edits.replace({before, whole.begin}, opening_brace(owner) + new_line);
    } else if (source_.text.slice(source_.line_around(before).begin, before).contains("//")) {
      edits.insert(before, new_line_at(owner) + '{');
    } else {
      edits.insert(before, opening_brace(owner));
    }
  }
  const Index end = end_with_comment(whole.end);
  for (const std::string& line : lines) edits.insert(end, new_line + line);
  if (needs_braces) edits.insert(end, new_line_at(owner) + '}');
}

void BlockWriter::put_else_between(const Stmt* branch, const Stmt* next) {
  const Index end = source_.statement(branch).end, begin = source_.statement(next).begin;
  const bool joins_brace = ends_with_brace(branch) && !has_braces_on_own_lines_ &&
                           StringRef(source_[source_.line_around(end)]).trim() == "}" &&
                           source_.text.slice(end, begin).trim().empty();
  if (joins_brace) edits.remove({end - 1, end});
  edits.insert(begin, joins_brace ? "} else " : "else ");
}

void BlockWriter::open_after(const Stmt* statement, const std::string& header) {
  const Index end = source_.statement(statement).end;
  const bool joins_brace =
      header == "else" && ends_with_brace(statement) && !has_braces_on_own_lines_ && end_with_comment(end) == end;
  edits.insert(end_with_comment(end), (joins_brace ? " " : new_line_at(statement)) + header + opening_brace(statement));
}

void BlockWriter::replace_by_opening(const Stmt* owner, Span body) {
  const bool has_own_last_line = !source_.line_around(body.begin).holds(body) &&
                                 source_.text.slice(body.end, source_.line_around(body.end).end).trim().empty();
  edits.replace({body.begin, has_own_last_line ? source_.next_line(body.end) : body.end}, opening_brace(owner));
}

void BlockWriter::close_around(const Stmt* owner, llvm::ArrayRef<const Stmt*> statements,
                               llvm::function_ref<void()> edit_them) {
  const Index end = source_.statement(statements.back()).end, begin = source_.statement(owner).end;
  if (begin == Span::nowhere || end == Span::nowhere) return void(edits.remove({}));
  // Spaces after a backslash would become part of a string.
  for (Index last = begin, line = source_.next_line(begin); line < end; last = line, line = source_.next_line(line)) {
    const std::string indent = source_.indent_at(line);
    if (!indent.empty() && indent.size() < source_.line_around(line).size() &&
        !source_[source_.line_around(last)].ends_with('\\'))
      new_indents_[line + indent.size() - 1] += step_;
  }
  added_indent_ += step_;
  edit_them();
  added_indent_.resize(added_indent_.size() - step_.size());
  edits.insert(end_with_comment(end), new_line_at(owner) + '}');
}

SourceEdits BlockWriter::finish() {
  for (const TextEdit& edit : edits.edits())
    new_indents_.erase(new_indents_.lower_bound(edit.offset), new_indents_.lower_bound(edit.offset + edit.length));
  for (const auto& [offset, indent] : new_indents_) edits.insert(offset, indent);
  return edits;
}

}  // namespace clshrink::passes
