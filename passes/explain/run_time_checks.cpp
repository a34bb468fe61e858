// a + b  ->  ({ int __left = a, __right = b; if (it overflows) printf(...); __left + __right; })
#include <clang/Rewrite/Core/Rewriter.h>
#include <fmt/format.h>

#include "passes/ast/expression_uses.h"
#include "passes/ast/places.h"

namespace clshrink::passes {

using namespace clang;

namespace {

struct RunTimeCheck {
  std::string condition, fault;
};

std::optional<RunTimeCheck> integer_check(BinaryOperatorKind kind, QualType type) {
  const std::string name = spell(type);
  const bool can_overflow = name == "int" || name == "long";
  if (kind == BO_Div || kind == BO_Rem) {
    if (type->isVectorType()) return {{fmt::format("any(__right == ({})0)", name), "a division by zero"}};
    const std::string overflow = fmt::format(" || (__right == -1 && __left == {}_MIN)", StringRef(name).upper());
    return {{"__right == 0" + (can_overflow ? overflow : ""), "a division by zero, or one that overflows"}};
  }
  const std::string wrapped =
      fmt::format("({0})((u{0})__left {1} (u{0})__right)", name, BinaryOperator::getOpcodeStr(kind).str());
  const std::map<BinaryOperatorKind, std::string> conditions{
      {BO_Add, "add_sat(__left, __right) != " + wrapped},
      {BO_Sub, "sub_sat(__left, __right) != " + wrapped},
      {BO_Mul, fmt::format("mul_hi(__left, __right) != ({} < 0 ? -1 : 0)", wrapped)}};
  if (!can_overflow || !conditions.contains(kind)) return std::nullopt;
  return {{conditions.at(kind), "a signed overflow"}};
}

std::optional<RunTimeCheck> finite_check(BinaryOperatorKind kind, QualType type) {
  if (!llvm::is_contained({BO_Add, BO_Sub, BO_Mul, BO_Div}, kind)) return std::nullopt;
  return {{fmt::format("!{}(isfinite(__left {} __right))", type->isVectorType() ? "all" : "",
                       BinaryOperator::getOpcodeStr(kind).str()),
           "an infinity or NaN, which the build options rule out"}};
}

class CheckWriter {
 public:
  CheckWriter(const Program& program, const AddRunTimeChecks& request)
      : program_(program),
        text_(request.text),
        sources_(program.tree().getSourceManager()),
        rewriter_(sources_, program.tree().getLangOpts()),
        assumes_finite_(llvm::is_contained(request.options.flags, "-cl-fast-relaxed-math") ||
                        llvm::is_contained(request.options.flags, "-cl-finite-math-only")) {}

  // Outer nodes must come first.
  std::string checked_text() {
    for (const auto* node : program_.all<Expr>()) {
      if (!isa<BinaryOperator, UnaryOperator>(node) || node->getExprLoc().isMacroID() ||
          program_.function_of(node) == nullptr || node->isValueDependent() || node->isEvaluatable(program_.tree()))
        continue;
      isa<BinaryOperator>(node) ? add(cast<BinaryOperator>(node)) : add(cast<UnaryOperator>(node));
    }
    const auto* buffer = rewriter_.getRewriteBufferFor(sources_.getMainFileID());
    return buffer != nullptr ? std::string(buffer->begin(), buffer->end()) : text_.str();
  }

 private:
  std::string test_of(const RunTimeCheck& check, const Expr* node) const {
    const PresumedLoc line = sources_.getPresumedLoc(node->getExprLoc());
    std::string file = llvm::sys::path::filename(line.getFilename()).str();
    std::erase_if(file, [](char letter) { return letter == '"' || letter == '\\' || letter == '%'; });
    return fmt::format(R"(; if ({}) printf("clshrink: {}, at line {}{}\n"); )", check.condition, check.fault,
                       line.getLine(), line.getFileID() == sources_.getMainFileID() ? "" : " of " + file);
  }

  void wrap(Span bytes, const std::string& before, const std::string& after) {
    rewriter_.InsertTextAfter(sources_.getComposedLoc(sources_.getMainFileID(), bytes.begin), "({ " + before);
    rewriter_.InsertTextBefore(sources_.getComposedLoc(sources_.getMainFileID(), bytes.end), after + "; })");
  }

  void add(const UnaryOperator* negation) {
    const std::string type = spell(negation->getType());
    const Span operand = written(program_, negation->getSubExpr()->getSourceRange());
    if (negation->getOpcode() != UO_Minus || (type != "int" && type != "long") || !operand.valid()) return;
    wrap(operand, type + " __right = ",
         test_of({fmt::format("__right == {}_MIN", StringRef(type).upper()), "a signed overflow"}, negation) +
             "__right");
  }

  void add(const BinaryOperator* operation) {
    const auto* assignment = dyn_cast<CompoundAssignOperator>(operation);
    const BinaryOperatorKind kind = assignment != nullptr
                                        ? BinaryOperator::getOpForCompoundAssignment(operation->getOpcode())
                                        : operation->getOpcode();
    const QualType type = assignment != nullptr ? assignment->getComputationResultType() : operation->getType();
    const auto check = type->hasIntegerRepresentation()                       ? integer_check(kind, type)
                       : type->hasFloatingRepresentation() && assumes_finite_ ? finite_check(kind, type)
                                                                              : std::nullopt;
    const Span left = written(program_, operation->getLHS()->getSourceRange()),
               right = written(program_, operation->getRHS()->getSourceRange());
    if (!check || !left.valid() || !right.valid() || operation->getLHS()->getType()->isPointerType()) return;

    const std::string start = spell(type) + " __left = ", test = test_of(*check, operation);
    if (assignment == nullptr) {
      rewriter_.ReplaceText(operation->getOperatorLoc(), 1, ", __right = ");
      return wrap({left.begin, right.end}, start,
                  fmt::format("{}__left {} __right", test, operation->getOpcodeStr().str()));
    }
    // The target is read once more.
    const StringRef target = text_.slice(left.begin, left.end);
    if (!operation->getLHS()->HasSideEffects(program_.tree()) && !target.contains('\n'))
      wrap(right, start + target.str() + ", __right = ", test + "__right");
  }

  const Program& program_;
  StringRef text_;
  SourceManager& sources_;
  Rewriter rewriter_;
  bool assumes_finite_;
};

}  // namespace

std::string add_run_time_checks(const AddRunTimeChecks& request) {
  std::string checked = request.text;
  with_program(request.text, request.options,
               [&](const Program& program) { checked = CheckWriter(program, request).checked_text(); });
  return checked;
}

}  // namespace clshrink::passes
