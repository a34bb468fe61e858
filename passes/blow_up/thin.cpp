// a = f(a, 1); b = f(b, 2); ... z = f(z, 26);  ->  a = f(a, 1); b = f(b, 2);
// Most of a large kernel is such runs, once its macros are expanded. A few of each give the compiler the same kind of
// work.
#include <map>
#include <numeric>

#include "passes/ast/expression_uses.h"
#include "passes/ast/parse.h"
#include "passes/ast/rewrite.h"
#include "passes/profile/work.h"
#include "passes/protocol/requests.h"

namespace clshrink::passes {

using namespace clang;

namespace {

// Fewer no longer feed each other, and fold.
constexpr unsigned kept_of_a_run = 4;
// A statement of so many tokens has such a flow within it, and one of them will do.
constexpr Index long_statement = 1000;

class Thinner {
 public:
  explicit Thinner(const Program& program) : program_(program) {}

  void thin_block(const CompoundStmt* block) {
    std::map<std::string, unsigned> counts;
    const std::set<const Stmt*> kept_cases = heaviest_cases(block);
    bool is_case_dropped = false;
    for (const Stmt* statement : program_.children(block)) {
      if (isa<SwitchCase>(statement)) is_case_dropped = isa<CaseStmt>(statement) && !kept_cases.contains(statement);
      const bool stays = isa<DeclStmt>(statement) ||
                         (!is_case_dropped && (isa<SwitchCase, BreakStmt>(statement) || is_first_write(statement)));
      const unsigned kept = program_.statement_span(statement).size() < long_statement ? kept_of_a_run : 1;
      if (!stays && (is_case_dropped || isa<NullStmt>(statement) || ++counts[shape_of(statement)] > kept))
        remove(program_.statement_span(statement));
    }
  }

  void thin_list(const VarDecl* variable) {
    const auto* list = dyn_cast_or_null<InitListExpr>(variable->getInit());
    if (list != nullptr && list->getSyntacticForm() != nullptr) list = list->getSyntacticForm();
    const bool has_own_size = program_.tokens()[program_.name(variable) + 2] != "]";
    if (list == nullptr || !variable->getType()->isArrayType() || !has_own_size) return;
    thin_elements(list);
  }

  std::map<Index, Rewrite> by_item;

 private:
  std::set<const Stmt*> heaviest_cases(const CompoundStmt* block) const {
    std::vector<std::pair<float, const Stmt*>> cases;
    for (const Stmt* statement : program_.children(block)) {
      if (isa<CaseStmt>(statement)) cases.emplace_back(0, statement);
      const Span span = program_.statement_span(statement);
      if (!cases.empty() && span.valid())
        cases.back().first += std::reduce(work_.begin() + span.begin, work_.begin() + span.end);
    }
    std::ranges::stable_sort(cases, std::greater(), [](const auto& each) { return each.first; });
    std::set<const Stmt*> heaviest;
    for (const auto& [work, label] : llvm::ArrayRef(cases).take_front(kept_of_a_run)) heaviest.insert(label);
    return heaviest;
  }

  void thin_elements(const InitListExpr* list) {
    if (list->getSyntacticForm() != nullptr) list = list->getSyntacticForm();
    if (list->getNumInits() > 2 * kept_of_a_run)
      remove({program_.span(list->getInit(kept_of_a_run)).begin, program_.span(list).end - 1});
    for (const Expr* element : list->inits())
      if (const auto* inner = dyn_cast<InitListExpr>(element)) thin_elements(inner);
  }

  void remove(Span span) {
    if (span.valid()) by_item[program_.tokens().item_at(span.begin).begin].remove(span);
  }

  // Its tokens, with all names alike but those of functions, and all numbers too.
  std::string shape_of(const Stmt* statement) const {
    std::string shape;
    const Span span = program_.statement_span(statement);
    for (Index token = span.begin; token < span.end; ++token) {
      const std::string_view text = program_.tokens()[token];
      const bool is_operand = (std::isalnum(static_cast<unsigned char>(text.front())) != 0 || text.front() == '_') &&
                              program_.tokens()[token + 1] != "(";
      shape += is_operand ? "x" : text;
    }
    return shape;
  }

  // Without it, that part of a variable would be read unset.
  bool is_first_write(const Stmt* statement) {
    const auto* assignment = dyn_cast<BinaryOperator>(statement);
    if (assignment == nullptr || assignment->getOpcode() != BO_Assign) return false;
    const Expr* whole = assignment->getLHS()->IgnoreParenImpCasts();
    while (base_of(whole) != nullptr) whole = base_of(whole)->IgnoreParenImpCasts();
    const auto* variable = isa<DeclRefExpr>(whole) ? dyn_cast<VarDecl>(cast<DeclRefExpr>(whole)->getDecl()) : nullptr;
    if (variable == nullptr || !variable->isLocalVarDecl() || variable->hasInit()) return false;
    std::string part;
    const Span span = program_.span(assignment->getLHS());
    for (Index token = span.begin; token < span.end; ++token) part += program_.tokens()[token];
    return written_.emplace(variable, part).second;
  }

  const Program& program_;
  std::vector<float> work_ = estimate_work(program_);
  std::set<std::pair<const VarDecl*, std::string>> written_;
};

}  // namespace

std::vector<Edits> thin_runs(const ThinRuns& request) {
  std::vector<Edits> lists;
  parse(request.kernel.text, request.dialect, [&](ASTContext& tree) {
    const Program program(request.kernel, &tree);
    Thinner thinner(program);
    for (const auto* block : program.all<CompoundStmt>()) thinner.thin_block(block);
    for (const auto* variable : program.all<VarDecl>()) thinner.thin_list(variable);
    for (const auto& [item, rewrite] : thinner.by_item) lists.push_back(rewrite.edits());
  });
  return lists;
}

}  // namespace clshrink::passes
