// Adds statements and blocks to a function, with its own indentation and its own way of placing braces.
#pragma once

#include <map>

#include "passes/fix/user_source.h"

namespace clshrink::passes {

// Edits at one place stand in the order of the calls, so an inner statement must be done before the outer one.
class BlockWriter {
 public:
  BlockWriter(const UserSource& source, const clang::FunctionDecl* function);

  SourceEdits edits;

  void add_first(const clang::CompoundStmt* block, const std::string& line);
  // With braces, if the statement is the whole body of an if or a loop.
  void add_after(const clang::Stmt* statement, const std::vector<std::string>& lines);
  void put_else_between(const clang::Stmt* branch, const clang::Stmt* next);

  // These two open a block, and close_around() must follow. `header` is "else", or an if with its condition.
  void open_after(const clang::Stmt* statement, const std::string& header);
  void replace_by_opening(const clang::Stmt* owner, Span body);
  // Indents the statements, lets `edit_them` make its edits, and closes the block under `owner`.
  void close_around(const clang::Stmt* owner, llvm::ArrayRef<const clang::Stmt*> statements,
                    llvm::function_ref<void()> edit_them);

  bool ends_with_brace(const clang::Stmt* statement) const;
  SourceEdits finish();

 private:
  std::string new_line_at(const clang::Stmt* statement) const;
  std::string opening_brace(const clang::Stmt* owner) const;
  Index end_with_comment(Index end) const;
  bool starts_line(Index offset) const;

  const UserSource& source_;
  std::string step_ = "  ";
  bool has_braces_on_own_lines_ = false;
  std::string added_indent_;                  // of the code that is being edited
  std::map<Index, std::string> new_indents_;  // by a place in each line's indentation
};

}  // namespace clshrink::passes
