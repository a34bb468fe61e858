// if (c) return 1; f(); return 2;
//   ->  if (c) { result = 1; returned = true; }  if (!returned) { f(); result = 2; }  return result;
#include <fmt/format.h>

#include "passes/ast/function_parts.h"
#include "passes/fix/refactorings.h"

namespace clshrink::passes {

using namespace clang;

namespace {

class SingleExit {
 public:
  SingleExit(const UserSource& source, const FunctionDecl* function)
      : source_(source),
        function_(function),
        edits_(source),
        flag_(source.unused_name("returned")),
        result_(function->getReturnType()->isVoidType() ? "" : source.unused_name("result")) {}

  SourceEdits rewrite() {
    const auto* body = cast<CompoundStmt>(function_->getBody());
    const std::string indent =
        source_.indent_at(offset_of(source_.program, skip_implicit(body->body_front())->getBeginLoc()));
    const Index start = source_.span(body->getLBracLoc()).end;
    const QualType type = function_->getReturnType().getUnqualifiedType();
    if (!result_.empty())
      edits_.insert(start, fmt::format("\n{}{} = {};", indent, source_.declaration(type, result_),
                                       type->isRecordType() ? "{0}" : "0"));
    edits_.insert(start, fmt::format("\n{}bool {} = false;", indent, flag_));
    visit(body);
    if (!result_.empty()) put_last(body, indent, fmt::format("return {};", result_));
    return edits_;
  }

 private:
  // True if it holds a return.
  bool visit(const Stmt* node) {
    if (const auto* exit = dyn_cast<ReturnStmt>(node)) return replace(exit), true;
    const auto* block = dyn_cast<CompoundStmt>(node);
    // Within a loop or a switch, a break skips the rest.
    const bool is_nested = source_.break_target(node) != nullptr;
    std::vector<std::string> open_indents;
    bool returns = false;
    for (const Stmt* child : source_.program.children(node)) {
      if (!visit(child)) continue;
      returns = true;
      if (block == nullptr || is_nested || child == skip_implicit(block->body_back())) continue;
      open_indents.push_back(source_.indent_at(offset_of(source_.program, child->getBeginLoc())));
      edits_.insert(source_.statement(child).end, fmt::format("\n{}if (!{}) {{", open_indents.back(), flag_));
    }
    for (const std::string& indent : llvm::reverse(open_indents)) put_last(block, indent, "}");
    if (returns && is_nested && (is_loop(node) || isa<SwitchStmt>(node))) break_further(node);
    return returns;
  }

  void replace(const ReturnStmt* exit) {
    const Span whole = source_.statement(exit), keyword = source_.span(exit->getReturnLoc());
    const auto* comma = dyn_cast_or_null<BinaryOperator>(skip_implicit(exit->getRetValue()));
    if (source_[keyword] != "return" || (comma != nullptr && comma->isCommaOp())) edits_.remove({});
    const std::string store = result_.empty() ? "" : result_ + " =";
    const std::string leave =
        fmt::format(" {} = true;{} }}", flag_, source_.break_target(exit) != nullptr ? " break;" : "");
    if (exit->getRetValue() == nullptr) {
      edits_.replace(whole, "{" + leave);
    } else if (exit == last_statement(function_)) {
      edits_.replace(keyword, store);
    } else {
      edits_.replace(keyword, "{ " + store).insert(whole.end, leave);
    }
  }

  void break_further(const Stmt* inner) {
    const Span whole = source_.statement(inner);
    const bool needs_braces = !isa<CompoundStmt>(source_.program.parent(inner));
    // A hint must stand straight before its loop, also one that another refactoring adds: edits at one place go in the
    // order of their texts, and a space comes before '#'.
    if (needs_braces && (!whole.valid() || source_.unroll_hint(inner) != nullptr)) return void(edits_.remove({}));
    if (needs_braces) {
      const Index line = source_.line_around(whole.begin).begin;
      const bool starts_line = source_.text.slice(line, whole.begin).trim().empty();
      edits_.insert(starts_line ? line : whole.begin, starts_line ? " {\n" : "{ ");
    }
    edits_.insert(whole.end, fmt::format(" if ({}) break;{}", flag_, needs_braces ? " }" : ""));
  }

  void put_last(const CompoundStmt* block, const std::string& indent, const std::string& code) {
    const Index brace = source_.span(block->getRBracLoc()).begin;
    const Index line = brace == Span::nowhere ? brace : source_.line_around(brace).begin;
    const bool starts_line = source_.text.slice(line, brace).trim().empty();
    edits_.insert(starts_line ? line : brace, starts_line ? indent + code + '\n' : code + ' ');
  }

  const UserSource& source_;
  const FunctionDecl* function_;
  SourceEdits edits_;
  std::string flag_, result_;
};

}  // namespace

SourceEdits single_exit(const UserSource& source, const FunctionDecl* function) {
  const auto exits = returns_of(source.program, function);
  if (exits.empty() || exits.front() == last_statement(function) || !source.is_plain(function->getBody())) return {};
  if (!function->getReturnType()->isVoidType() && source.configuration.has_macro_for_type(function)) return {};
  // Local memory must be declared in the kernel's outermost block.
  const auto declares_shared = [](const Stmt* node) {
    const auto* declaration = dyn_cast<DeclStmt>(node);
    const auto* variable = declaration != nullptr ? dyn_cast<VarDecl>(*declaration->decl_begin()) : nullptr;
    return variable != nullptr && variable->getType().getAddressSpace() != LangAS::opencl_private;
  };
  const auto nodes = source.program.within(function->getBody());
  if (std::any_of(llvm::find(nodes, exits.front()), nodes.end(), declares_shared)) return {};
  return SingleExit(source, function).rewrite();
}

}  // namespace clshrink::passes
