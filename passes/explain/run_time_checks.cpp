// a + b  ->  ({ int left_ = a, right_ = b; if (it overflows) printf(...); left_ + right_; })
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

std::optional<RunTimeCheck> check_for(BinaryOperatorKind kind, QualType type) {
  if (!type->hasIntegerRepresentation()) return std::nullopt;
  const std::string name = spell(type);
  const bool can_overflow = name == "int" || name == "long";
  if (kind == BO_Div || kind == BO_Rem) {
    if (type->isVectorType()) return {{fmt::format("any(right_ == ({})0)", name), "a division by zero"}};
    const std::string overflow = fmt::format(" || (right_ == -1 && left_ == {}_MIN)", StringRef(name).upper());
    return {{"right_ == 0" + (can_overflow ? overflow : ""), "a division by zero, or one that overflows"}};
  }
  const std::string wrapped =
      fmt::format("({0})((u{0})left_ {1} (u{0})right_)", name, BinaryOperator::getOpcodeStr(kind).str());
  const std::map<BinaryOperatorKind, std::string> conditions{
      {BO_Add, "add_sat(left_, right_) != " + wrapped},
      {BO_Sub, "sub_sat(left_, right_) != " + wrapped},
      {BO_Mul, fmt::format("mul_hi(left_, right_) != ({} < 0 ? -1 : 0)", wrapped)}};
  if (!can_overflow || !conditions.contains(kind)) return std::nullopt;
  return {{conditions.at(kind), "a signed overflow"}};
}

void add_check(const Program& program, StringRef text, const BinaryOperator* operation, Rewriter& rewriter) {
  const auto* assignment = dyn_cast<CompoundAssignOperator>(operation);
  const BinaryOperatorKind kind = assignment != nullptr
                                      ? BinaryOperator::getOpForCompoundAssignment(operation->getOpcode())
                                      : operation->getOpcode();
  const QualType type = assignment != nullptr ? assignment->getComputationResultType() : operation->getType();
  const auto check = check_for(kind, type);
  const Span left = written(program, operation->getLHS()->getSourceRange()),
             right = written(program, operation->getRHS()->getSourceRange());
  if (!check || !left.valid() || !right.valid() || operation->getOperatorLoc().isMacroID() ||
      program.function_of(operation) == nullptr || operation->getLHS()->getType()->isPointerType() ||
      operation->isEvaluatable(program.tree()))
    return;
  // The target of an assignment is read once more.
  const std::string target = text.slice(left.begin, left.end).str();
  if (assignment != nullptr &&
      (operation->getLHS()->HasSideEffects(program.tree()) || target.find('\n') != std::string::npos))
    return;

  const SourceManager& sources = program.tree().getSourceManager();
  const auto place = [&](Index offset) { return sources.getComposedLoc(sources.getMainFileID(), offset); };
  const PresumedLoc line = sources.getPresumedLoc(operation->getOperatorLoc());
  std::string file = llvm::sys::path::filename(line.getFilename()).str();
  std::erase_if(file, [](char letter) { return letter == '"' || letter == '\\' || letter == '%'; });
  const std::string test =
      fmt::format(R"(; if ({}) printf("clshrink: {}, at line {}{}\n"); )", check->condition, check->fault,
                  line.getLine(), line.getFileID() == sources.getMainFileID() ? "" : " of " + file);
  const std::string start = fmt::format("({{ {} left_ = ", spell(type));
  if (assignment != nullptr) {
    rewriter.InsertTextAfter(place(right.begin), start + target + ", right_ = ");
    rewriter.InsertTextBefore(place(right.end), test + "right_; })");
    return;
  }
  rewriter.InsertTextAfter(place(left.begin), start);
  rewriter.ReplaceText(operation->getOperatorLoc(), 1, ", right_ =");
  rewriter.InsertTextBefore(place(right.end),
                            fmt::format("{}left_ {} right_; }})", test, operation->getOpcodeStr().str()));
}

}  // namespace

std::string add_run_time_checks(const AddRunTimeChecks& request) {
  std::string checked = request.text;
  with_program(request.text, request.options, [&](const Program& program) {
    SourceManager& sources = program.tree().getSourceManager();
    Rewriter rewriter(sources, program.tree().getLangOpts());
    for (const auto* operation : program.all<BinaryOperator>()) add_check(program, request.text, operation, rewriter);
    if (const auto* buffer = rewriter.getRewriteBufferFor(sources.getMainFileID()))
      checked.assign(buffer->begin(), buffer->end());
  });
  return checked;
}

}  // namespace clshrink::passes
