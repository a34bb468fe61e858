// The constructs in a reduced kernel that are known to trouble compilers, and the counts that its cost may depend on.
#include <clang/AST/TypeLoc.h>

#include <map>

#include "passes/ast/places.h"

namespace clshrink::passes {

using namespace clang;

namespace {

const FunctionDecl* callee_of(const Stmt* node) {
  const auto* call = dyn_cast<CallExpr>(node);
  return call != nullptr ? call->getDirectCallee() : nullptr;
}

// Whether `is_wanted` holds for the function, or for one that it calls however indirectly.
bool reaches(const Program& program, const FunctionDecl* first,
             llvm::function_ref<bool(const FunctionDecl*)> is_wanted) {
  llvm::SmallPtrSet<const FunctionDecl*, 8> seen;
  for (std::vector<const FunctionDecl*> open{first}; !open.empty();) {
    const FunctionDecl* function = open.back();
    open.pop_back();
    if (function == nullptr || !seen.insert(function->getCanonicalDecl()).second) continue;
    if (is_wanted(function)) return true;
    for (const Stmt* node : program.within(function->getBody())) open.push_back(callee_of(node));
  }
  return false;
}

class Constructs {
 public:
  explicit Constructs(const Program& program) : program_(program), hints_(unroll_hints(program)) {
    for (const auto* node : program.all<Stmt>()) {
      const auto* jump = dyn_cast<GotoStmt>(node);
      if (is_loop(node)) loops_.push_back(bytes_of(program, node->getSourceRange()));
      if (jump != nullptr && goal_of(jump) < place_of(jump)) loops_.push_back({goal_of(jump), place_of(jump) + 1});
    }
  }

  // Empty for a node that is nothing special.
  std::string name_of(const Stmt* node) const {
    if (const auto* jump = dyn_cast<GotoStmt>(node)) return name_of_jump(jump);
    if (const FunctionDecl* callee = callee_of(node)) return name_of_call(node, callee);
    if (is_loop(node)) return hints_.contains(node) ? "a loop with an unroll hint" : "a loop";
    if (isa<ReturnStmt>(node)) return is_last(node) ? "" : "an early return";
    if (isa<SwitchStmt>(node)) return "a switch";
    if (isa<AsmStmt>(node)) return "inline assembly";
    if (isa<BlockExpr>(node)) return "a block";
    const auto* binary = dyn_cast<BinaryOperator>(node);
    if (binary == nullptr || !is_division(binary) || binary->containsErrors()) return "";
    const bool is_wide = binary->getType()->isIntegerType() && program_.tree().getTypeSize(binary->getType()) == 64;
    return is_wide ? "64-bit division" : "division";
  }

  std::string name_of(const Decl* node) const {
    constexpr std::uint64_t many_elements = 256;
    if (node->hasAttr<AlwaysInlineAttr>()) return "always_inline";
    if (node->hasAttr<NoInlineAttr>()) return "noinline";
    const auto* variable = dyn_cast<VarDecl>(node);
    if (variable == nullptr || variable->isInvalidDecl()) return "";
    const auto* array = program_.tree().getAsConstantArrayType(variable->getType());
    if (array != nullptr && program_.tree().getConstantArrayElementCount(array) >= many_elements)
      return "a large array";
    if (variable->getType().getAddressSpace() == LangAS::opencl_local) return "local memory";
    const QualType type = variable->getType()->isPointerType()
                              ? variable->getType()->getPointeeType()
                              : program_.tree().getBaseElementType(variable->getType());
    if (type.isVolatileQualified()) return "volatile";
    if (type->isHalfType()) return "half precision";
    if (type->isSpecificBuiltinType(BuiltinType::Double)) return "double precision";
    return type->isVectorType() ? "a vector type" : "";
  }

 private:
  Index place_of(const Stmt* node) const { return offset_of(program_, node->getBeginLoc()); }
  Index goal_of(const GotoStmt* jump) const { return offset_of(program_, jump->getLabel()->getLocation()); }

  bool is_last(const Stmt* node) const {
    const Stmt* block = program_.parent(node);
    return program_.parent(block) == nullptr && program_.children(block).back() == node;
  }

  std::string name_of_jump(const GotoStmt* jump) const {
    const Index from = place_of(jump), to = goal_of(jump);
    const auto is_entered = [&](Span loop) {
      return loop.begin < to && to < loop.end && !loop.holds(single_token(from));
    };
    if (llvm::any_of(loops_, is_entered)) return "a goto into a loop";
    return to < from ? "a loop made with goto" : "a goto";
  }

  std::string name_of_call(const Stmt* call, const FunctionDecl* callee) const {
    const auto is_barrier = [](const FunctionDecl* function) {
      return !function->hasBody() && StringRef(function->getNameAsString()).ends_with("barrier");
    };
    const auto is_caller = [&](const FunctionDecl* function) {
      return declaresSameEntity(function, program_.function_of(call));
    };
    if (reaches(program_, callee, is_caller)) return Traits::recursion;
    if (reaches(program_, callee, is_barrier)) {
      if (llvm::any_of(loops_, [&](Span loop) { return loop.holds(single_token(place_of(call))); }))
        return "a barrier in a loop";
      for (const Stmt* outer = call; outer != nullptr; outer = program_.parent(outer))
        if (isa<IfStmt, SwitchStmt>(outer)) return "a barrier under a condition";
    }
    // Work-item functions are only where a reduced kernel gets its values from.
    const std::string name = callee->getNameAsString();
    const bool is_work_item = name.starts_with("get_") && !name.starts_with("get_image");
    return callee->isImplicit() && !is_work_item ? "the built-in " + name : "";
  }

  const Program& program_;
  llvm::DenseMap<const Stmt*, const Attr*> hints_;
  std::vector<Span> loops_;
};

std::vector<Traits::Construct> constructs_in(const Program& program) {
  const Constructs constructs(program);
  std::vector<Traits::Construct> found;
  // A blow-up's code stands in a macro, so the place that counts is where it is written.
  const auto written_at = [&](SourceLocation place) {
    const SourceManager& sources = program.tree().getSourceManager();
    const SourceLocation spelling = sources.getSpellingLoc(place);
    return offset_of(program, sources.isWrittenInMainFile(spelling) ? spelling : place);
  };
  for (const auto* node : program.all<Stmt>()) {
    const auto* expression = dyn_cast<Expr>(node);
    found.push_back(
        {constructs.name_of(node), written_at(expression != nullptr ? expression->getExprLoc() : node->getBeginLoc())});
  }
  for (const auto* node : program.all<Decl>())
    found.push_back({constructs.name_of(node), written_at(node->getLocation())});
  std::erase_if(found, [](const Traits::Construct& construct) { return construct.name.empty(); });
  return found;
}

void add_constant(const Program& program, const std::string& name, const Expr* count,
                  std::vector<Traits::SizeParameter>& size_parameters) {
  Expr::EvalResult constant;
  if (count == nullptr || count->containsErrors() || !count->EvaluateAsInt(constant, program.tree())) return;
  if (constant.Val.getInt().isNegative()) return;
  const std::uint64_t value = constant.Val.getInt().getLimitedValue(UINT32_MAX);
  if (value < 2 || value == UINT32_MAX) return;
  const Span bytes = bytes_of(program, count->getSourceRange());
  Traits::SizeParameter& parameter = size_parameters.emplace_back(Traits::SizeParameter{name, bytes.begin, value});
  for (const std::uint64_t other : {value / 4, value / 2, value * 2})
    if (other > 0) parameter.settings.push_back({other, {{bytes.begin, bytes.size(), std::to_string(other)}}});
}

// The longest run of statements of one kind in a block. Its settings drop the later ones.
void add_repetition(const Program& program, std::vector<Traits::SizeParameter>& size_parameters) {
  std::map<std::pair<Index, Stmt::StmtClass>, std::vector<Span>> runs;
  for (const auto* block : program.all<CompoundStmt>()) {
    for (const Stmt* statement : block->body()) {
      if (isa<DeclStmt, LabelStmt, NullStmt>(statement)) continue;
      runs[{offset_of(program, block->getBeginLoc()), statement->getStmtClass()}].push_back(
          bytes_of(program, statement->getSourceRange()));
    }
  }
  const auto longest = std::ranges::max_element(runs, {}, [](const auto& run) { return run.second.size(); });
  if (longest == runs.end() || longest->second.size() < 2) return;
  const std::vector<Span>& run = longest->second;
  Traits::SizeParameter& parameter =
      size_parameters.emplace_back(Traits::SizeParameter{"repeated statements", run.front().begin, run.size()});
  for (const std::size_t kept : std::set{run.size() / 4, run.size() / 2, run.size() * 3 / 4}) {
    TextEdits edits;
    for (const Span dropped : llvm::drop_begin(run, kept)) edits.push_back({dropped.begin, dropped.size(), ";"});
    if (kept > 0) parameter.settings.emplace_back(kept, edits);
  }
}

std::vector<Traits::SizeParameter> size_parameters_in(const Program& program) {
  std::vector<Traits::SizeParameter> size_parameters;
  const auto hints = unroll_hints(program);
  for (const auto* loop : program.all<ForStmt>()) {
    if (const auto* hint = dyn_cast_or_null<LoopHintAttr>(hints.lookup(loop)))
      add_constant(program, "unroll count", hint->getValue(), size_parameters);
    const auto* test = dyn_cast_or_null<BinaryOperator>(skip_implicit(loop->getCond()));
    if (test != nullptr && test->isComparisonOp()) add_constant(program, "loop bound", test->getRHS(), size_parameters);
  }
  for (const auto* declared : program.all<DeclaratorDecl>()) {
    if (declared->getTypeSourceInfo() == nullptr) continue;
    if (const auto array = declared->getTypeSourceInfo()->getTypeLoc().getUnqualifiedLoc().getAs<ArrayTypeLoc>())
      add_constant(program, "array size", array.getSizeExpr(), size_parameters);
  }
  add_repetition(program, size_parameters);
  return size_parameters;
}

}  // namespace

Traits find_traits(const FindTraits& request) {
  Traits traits;
  with_program(request.text, request.options,
               [&](const Program& program) { traits = {constructs_in(program), size_parameters_in(program)}; });
  return traits;
}

}  // namespace clshrink::passes
