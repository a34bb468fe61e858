// The user's own text, with its comments and macros, and edits to it.
#pragma once

#include <map>
#include "passes/ast/places.h"
#include "passes/fix/configuration.h"
#include "passes/language/language.h"

namespace clshrink::passes {

class UserSource {
 public:
  UserSource(const Program& program, const std::string& text, const Options& options)
      : program(program),
        text(text),
        language(language_for(options.extension)),
        configuration(program, text, options.definitions),
        hints_(unroll_hints(program)) {}

  const Program& program;
  const llvm::StringRef text;
  const Language& language;
  const Configuration configuration;

  // These give no place at all for a part of a macro. A statement has its ';'.
  Span span(clang::SourceRange range) const;
  Span span(const clang::Stmt* node) const { return span(node->getSourceRange()); }
  Span statement(const clang::Stmt* node) const;
  // For text that must come straight before this token. A token from a macro has one only if it starts the expansion.
  Index start_of(clang::SourceLocation place) const;

  std::string operator[](Span bytes) const { return bytes.valid() ? text.slice(bytes.begin, bytes.end).str() : ""; }
  Span line_around(Index offset) const;  // without its end
  Index next_line(Index offset) const;
  std::string indent_at(Index offset) const;
  // The whole lines of a function, unless other code shares one, or other options choose another head.
  Span lines_of(const clang::FunctionDecl* function) const;

  // Whether the host's compiler may read the function too. Any C++ file may include a header, and a macro in the
  // function's head may stand for nothing there.
  bool is_shared_with_host(const clang::FunctionDecl* function) const;

  const clang::Attr* unroll_hint(const clang::Stmt* loop) const { return hints_.lookup(loop); }
  // Whether the node's parts can be moved: it has no directives but unroll hints, no jumps but the structured
  // ones, and no macro that other options could turn into different code.
  bool is_plain(const clang::Stmt* node) const;
  bool declares_type(const clang::Stmt* node) const;
  // The loop, or the switch, that a break here would leave.
  const clang::Stmt* break_target(const clang::Stmt* node) const;

  // The first of these that is free, or else the last with underscores.
  std::string unused_name(const std::vector<std::string>& names) const;
  // "global const float *name"
  std::string declaration(clang::QualType type, const std::string& name = "") const;

  // For a question about a whole function or variable, which each of thousands of sites may ask.
  bool remembered(const void* subject, const auto& question) const {
    static char kind_of_question;
    const auto [answer, is_new] = answers_.try_emplace({&kind_of_question, subject});
    if (is_new) answer->second = question();
    return answer->second;
  }

 private:
  llvm::DenseMap<const clang::Stmt*, const clang::Attr*> hints_;
  mutable std::map<std::pair<const void*, const void*>, bool> answers_;
};

// The edits at one site. If any has no place, there are none.
class SourceEdits {
 public:
  SourceEdits() = default;
  explicit SourceEdits(const UserSource& source) : source_(&source) {}

  // Over many lines, the first one gets the text, and those in the middle go.
  SourceEdits& replace(Span bytes, std::string text);
  // After what has been inserted there before.
  SourceEdits& insert(Index offset, std::string text) { return replace({offset, offset}, std::move(text)); }
  // With its line, if it has that to itself.
  SourceEdits& remove(Span bytes);

  TextEdits edits() const { return is_possible_ ? edits_ : TextEdits(); }

 private:
  const UserSource* source_ = nullptr;
  TextEdits edits_;
  bool is_possible_ = true;
};

}  // namespace clshrink::passes
