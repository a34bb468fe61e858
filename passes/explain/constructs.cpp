// The constructs in a reduced kernel that are known to trouble compilers.
#include <clang/AST/TypeLoc.h>

#include "passes/ast/places.h"

namespace clshrink::passes {

using namespace clang;

namespace {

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
    return is_wide ? Traits::wide_division : Traits::division;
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
    if (variable->hasAttr<CUDASharedAttr>()) return "shared memory";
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
      if (program_.around(call, llvm::IsaPred<IfStmt, SwitchStmt>) != nullptr) return "a barrier under a condition";
    }
    // Work-item functions are only where a reduced kernel gets its values from.
    const std::string name = callee->getNameAsString();
    const bool is_work_item = name.starts_with("get_") && !name.starts_with("get_image");
    return (callee->isImplicit() || callee->isFromASTFile()) && callee->getIdentifier() != nullptr && !is_work_item
               ? "the built-in " + name
               : "";
  }

  const Program& program_;
  llvm::DenseMap<const Stmt*, const Attr*> hints_;
  std::vector<Span> loops_;
};

// a / b  ->  (int)a / (int)b
TextEdits narrowing_of(const Program& program, const Stmt* node) {
  const auto* division = dyn_cast<BinaryOperator>(node);
  if (division == nullptr || !is_division(division) || division->isCompoundAssignmentOp()) return {};
  const std::string cast = division->getType()->isSignedIntegerType() ? "(int)" : "(unsigned)";
  TextEdits edits;
  for (const Expr* operand : {division->getLHS(), division->getRHS()}) {
    const Span bytes = written(program, operand->getSourceRange());
    if (!bytes.valid()) return {};
    const bool needs_parentheses = isa<BinaryOperator>(operand->IgnoreImplicit());
    edits.push_back({bytes.begin, 0, needs_parentheses ? cast + '(' : cast});
    if (needs_parentheses) edits.push_back({bytes.end, 0, ")"});
  }
  return edits;
}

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
    found.push_back({constructs.name_of(node),
                     written_at(expression != nullptr ? expression->getExprLoc() : node->getBeginLoc()),
                     narrowing_of(program, node)});
  }
  for (const auto* node : program.all<Decl>())
    found.push_back({constructs.name_of(node), written_at(node->getLocation())});
  std::erase_if(found, [](const Traits::Construct& construct) { return construct.name.empty(); });
  return found;
}

}  // namespace

Traits find_traits(const FindTraits& request) {
  Traits traits;
  with_program(request.text, request.options, [&](const Program& program) { traits = {constructs_in(program)}; });
  return traits;
}

}  // namespace clshrink::passes
