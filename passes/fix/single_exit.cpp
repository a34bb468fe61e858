// if (a) return 1;  if (b) return 2;  return f();
//   ->  int result;  if (a) result = 1;  else if (b) result = 2;  else result = f();  return result;
// A flag is needed only where no else can skip the rest: after a loop, or after an if that does not always return.
#include <fmt/format.h>

#include <llvm/ADT/StringExtras.h>
#include "passes/ast/function_parts.h"
#include "passes/fix/block_writer.h"
#include "passes/fix/refactorings.h"

namespace clshrink::passes {

using namespace clang;

namespace {

bool always_returns(const Stmt* node) {
  if (const auto* block = dyn_cast_or_null<CompoundStmt>(node)) return always_returns(block->body_back());
  if (const auto* branch = dyn_cast_or_null<IfStmt>(node))
    return always_returns(branch->getThen()) && always_returns(branch->getElse());
  return isa_and_nonnull<ReturnStmt>(node);
}

// Whether what follows it runs exactly where a last else would.
bool takes_else(const Stmt* node) {
  const auto* branch = dyn_cast<IfStmt>(node);
  return branch != nullptr && always_returns(branch->getThen()) &&
         (branch->getElse() == nullptr || takes_else(branch->getElse()));
}

class SingleExit {
 public:
  SingleExit(const UserSource& source, const FunctionDecl* function)
      : source_(source),
        body_(cast<CompoundStmt>(function->getBody())),
        type_(function->getReturnType().getUnqualifiedType()),
        writer_(source, function),
        flag_(source.unused_name({"done", "finished", "has_returned"})),
        result_(type_->isVoidType() ? "" : source.unused_name({"result", "return_value", "function_result"})) {
    const auto* last = dyn_cast<ReturnStmt>(last_statement(function));
    if (last != nullptr && (last->getRetValue() == nullptr || is_default_value(last))) last_exit_ = last;
    for (const Stmt* node : returns_of(source.program, function))
      while (node != nullptr && node != last_exit_ && holds_return_.insert(node).second)
        node = source.program.parent(node);
  }

  SourceEdits rewrite() {
    visit(body_, false);
    SourceEdits& edits = writer_.edits;
    if (!result_.empty()) {
      const std::string first_value = last_exit_ != nullptr   ? " = " + source_[value_of(last_exit_)]
                                      : always_returns(body_) ? ""
                                      : type_->isRecordType() ? " = {0}"
                                                              : " = 0";
      writer_.add_first(body_, source_.declaration(type_, result_) + first_value + ';');
      if (last_exit_ != nullptr) edits.replace(value_of(last_exit_), result_);
      if (last_exit_ == nullptr) writer_.add_after(source_.program.children(body_).back(), {"return " + result_ + ';'});
    }
    if (uses_flag_) writer_.add_first(body_, fmt::format("bool {} = false;", flag_));
    return writer_.finish();
  }

 private:
  Span value_of(const ReturnStmt* exit) const {
    const Span whole = source_.statement(exit);
    if (!whole.valid() || !StringRef(source_[whole]).starts_with("return ")) return {};
    return {whole.begin + static_cast<Index>(sizeof "return"), whole.end - 1};
  }

  // A constant, which can stand at the top of the function just as well.
  bool is_default_value(const ReturnStmt* exit) const {
    const Span value = value_of(exit);
    const auto* binary = dyn_cast<BinaryOperator>(skip_implicit(exit->getRetValue()));
    return value.valid() && source_.line_around(value.begin).holds(value) && !source_.configuration.has_macro(value) &&
           (binary == nullptr || !binary->isCommaOp()) &&
           llvm::none_of(source_.program.within(exit), llvm::IsaPred<DeclRefExpr>) && !source_.declares_type(body_);
  }

  // With `sets_flag`, code further on asks whether a return was reached.
  void visit(const Stmt* node, bool sets_flag) {
    if (!holds_return_.contains(node)) return;
    if (const auto* exit = dyn_cast<ReturnStmt>(node)) return replace(exit, sets_flag);
    llvm::ArrayRef<const Stmt*> children = source_.program.children(node);
    // Within a loop or a switch, a break skips the rest.
    const bool is_nested = source_.break_target(node) != nullptr;
    if (isa<CompoundStmt>(node) && !is_nested)
      return visit_in_turn(children.back() == last_exit_ ? children.drop_back() : children, sets_flag);
    const bool breaks_further = is_nested && (is_loop(node) || isa<SwitchStmt>(node));
    for (const Stmt* child : children) visit(child, sets_flag || breaks_further);
    if (breaks_further) writer_.add_after(node, {fmt::format("if ({}) break;", flag_)});
  }

  void visit_in_turn(llvm::ArrayRef<const Stmt*> statements, bool sets_flag) {
    statements = statements.drop_until([&](const Stmt* node) { return holds_return_.contains(node); });
    if (statements.empty()) return;
    const Stmt* first = statements.front();
    const llvm::ArrayRef<const Stmt*> rest = statements.drop_front();
    const auto visit_rest = [&] { visit_in_turn(rest, sets_flag); };
    if (rest.empty()) return visit(first, sets_flag);
    if (!sets_flag && invert_guard(first)) return writer_.close_around(first, rest, visit_rest);

    visit(first, sets_flag || !takes_else(first));
    const bool is_one_if = isa<IfStmt>(rest.front()) && (rest.size() == 1 || takes_else(rest.front()));
    const bool is_one_line =
        rest.size() == 1 && !writer_.ends_with_brace(first) &&
        (isa<Expr>(rest.front()) || (isa<ReturnStmt>(rest.front()) && !sets_flag && !result_.empty()));
    if (takes_else(first) && (is_one_if || is_one_line)) {
      writer_.put_else_between(first, rest.front());
      return visit_rest();
    }
    writer_.open_after(first, takes_else(first) ? "else" : fmt::format("if (!{})", flag_));
    writer_.close_around(first, rest, visit_rest);
  }

  // if (i >= n) return;  ->  if (i < n) {
  bool invert_guard(const Stmt* node) {
    const auto* guard = dyn_cast<IfStmt>(node);
    if (guard == nullptr || guard->getElse() != nullptr) return false;
    const Span branch{source_.span(guard->getRParenLoc()).end, source_.statement(guard).end};
    std::string text = branch.begin != Span::nowhere && branch.end != Span::nowhere ? source_[branch] : "";
    std::erase_if(text, [](char letter) { return llvm::isSpace(letter); });
    if (text != "return;" && text != "{return;}") return false;

    const auto* test = dyn_cast<BinaryOperator>(skip_implicit(guard->getCond()));
    const Span sign = test != nullptr ? source_.span(test->getOperatorLoc()) : Span{};
    // With a NaN, both a < b and a >= b are false.
    if (sign.valid() && test->isComparisonOp() && source_[sign] == test->getOpcodeStr() &&
        test->getLHS()->getType()->isIntegerType() && !source_.configuration.may_change(test)) {
      writer_.edits.replace(sign,
                            BinaryOperator::getOpcodeStr(BinaryOperator::negateComparisonOp(test->getOpcode())).str());
    } else {
      writer_.edits.insert(source_.span(guard->getLParenLoc()).end, "!(").insert(branch.begin - 1, ")");
    }
    writer_.replace_by_opening(guard, branch);
    return true;
  }

  void replace(const ReturnStmt* exit, bool sets_flag) {
    const Span whole = source_.statement(exit), keyword = source_.span(exit->getReturnLoc());
    const auto* comma = dyn_cast_or_null<BinaryOperator>(skip_implicit(exit->getRetValue()));
    if (source_[keyword] != "return" || (comma != nullptr && comma->isCommaOp())) writer_.edits.remove({});
    std::vector<std::string> lines;
    if (sets_flag) lines.push_back(flag_ + " = true;");
    if (source_.break_target(exit) != nullptr) lines.emplace_back("break;");
    uses_flag_ |= sets_flag;

    if (exit->getRetValue() != nullptr) {
      writer_.edits.replace(keyword, result_.empty() ? "" : result_ + " =");
    } else if (!lines.empty()) {
      writer_.edits.replace(whole, lines.front());
      lines.erase(lines.begin());
    } else if (isa<CompoundStmt>(source_.program.parent(exit))) {
      writer_.edits.remove(whole);
    } else {
      writer_.edits.replace(whole, "{}");
    }
    if (!lines.empty()) writer_.add_after(exit, lines);
  }

  const UserSource& source_;
  const CompoundStmt* body_;
  QualType type_;
  BlockWriter writer_;
  std::string flag_, result_;
  const ReturnStmt* last_exit_ = nullptr;  // if that stays where it is
  llvm::DenseSet<const Stmt*> holds_return_;
  bool uses_flag_ = false;
};

}  // namespace

SourceEdits single_exit(const UserSource& source, const FunctionDecl* function) {
  const auto exits = returns_of(source.program, function);
  if (exits.empty() || exits.front() == last_statement(function) || !source.is_plain(function->getBody())) return {};
  if (!function->getReturnType()->isVoidType() && source.configuration.has_macro_for_type(function)) return {};
  // Local memory must be declared in the kernel's outermost block.
  const auto declares_shared = [](const Stmt* node) {
    const VarDecl* variable = first_variable(node);
    return variable != nullptr && variable->getType().getAddressSpace() != LangAS::opencl_private;
  };
  const auto nodes = source.program.within(function->getBody());
  if (std::any_of(llvm::find(nodes, exits.front()), nodes.end(), declares_shared)) return {};
  return SingleExit(source, function).rewrite();
}

}  // namespace clshrink::passes
