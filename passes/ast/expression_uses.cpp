#include "passes/ast/expression_uses.h"

#include <clang/AST/Attr.h>

namespace clshrink::passes {

using namespace clang;

namespace {

bool is(const Expr* operand, const Expr* expression) {
  return operand != nullptr && operand->IgnoreParenImpCasts() == expression->IgnoreParenImpCasts();
}

std::string address_space(QualType type) {
  switch (type.getAddressSpace()) {
    case LangAS::opencl_global:
      return "global ";
    case LangAS::opencl_local:
      return "local ";
    case LangAS::opencl_constant:
      return "constant ";
    default:
      return "";
  }
}

// The outermost element access that stays within the variable: s.a[i].x for s, but p for p[i].
const Expr* element_of(const Program& program, const Expr* expression) {
  while (!expression->getType()->isPointerType()) {
    const Stmt* user = user_of(program, expression);
    if (!is(base_of(user), expression)) break;
    expression = llvm::cast<Expr>(user);
  }
  return expression;
}

bool writes(const Stmt* user, const Expr* expression) {
  return changed_by(user) != nullptr && (isa<UnaryOperator>(user) || is(changed_by(user), expression));
}

bool is_tested(const Stmt* user, const Expr* expression) {
  if (const auto* choice = dyn_cast_or_null<ConditionalOperator>(user)) return is(choice->getCond(), expression);
  if (const auto* binary = dyn_cast_or_null<BinaryOperator>(user)) return binary->isLogicalOp();
  return isa_and_nonnull<IfStmt>(user) || is_loop(user);
}

bool wants_integer(const Stmt* user) {
  if (const auto* binary = dyn_cast<BinaryOperator>(user)) {
    const auto operation = binary->isCompoundAssignmentOp()
                               ? BinaryOperator::getOpForCompoundAssignment(binary->getOpcode())
                               : binary->getOpcode();
    return BinaryOperator::isShiftOp(operation) || BinaryOperator::isBitwiseOp(operation) || operation == BO_Rem ||
           (!binary->isAssignmentOp() && !binary->isComparisonOp() && !binary->getType()->isFloatingType());
  }
  return isa<ArraySubscriptExpr, SwitchStmt, CaseStmt, UnaryOperator, ConditionalOperator>(user);
}

// Built-in functions are overloaded, so that another type is ambiguous or changes the result.
bool wants_exact_type(const Stmt* user, const Expr* expression) {
  if (const auto* call = dyn_cast<CallExpr>(user)) {
    const FunctionDecl* callee = call->getDirectCallee();
    const bool only_converts = expression->getType()->isIntegerType() && callee != nullptr &&
                               callee->getNumParams() == 1 && !same_type(call->getType(), expression->getType());
    return callee == nullptr || (callee->hasAttr<OverloadableAttr>() && !only_converts);
  }
  return is(base_of(user), expression) || isa<AsTypeExpr>(user);
}

}  // namespace

const Stmt* user_of(const Program& program, const Expr* expression) {
  const Stmt* user = program.parent(expression);
  while (isa_and_nonnull<ParenExpr>(user)) user = program.parent(user);
  return user;
}

const Expr* base_of(const Stmt* node) {
  if (const auto* element = dyn_cast_or_null<ArraySubscriptExpr>(node)) return skip_implicit(element->getLHS());
  if (const auto* member = dyn_cast_or_null<MemberExpr>(node)) return skip_implicit(member->getBase());
  if (const auto* swizzle = dyn_cast_or_null<ExtVectorElementExpr>(node)) return skip_implicit(swizzle->getBase());
  const auto* unary = dyn_cast_or_null<UnaryOperator>(node);
  return unary != nullptr && unary->getOpcode() == UO_Deref ? skip_implicit(unary->getSubExpr()) : nullptr;
}

std::optional<std::int64_t> part_number(const Program& program, const Expr* access) {
  if (const auto* member = dyn_cast<MemberExpr>(access)) {
    const auto* field = dyn_cast<FieldDecl>(member->getMemberDecl());
    if (field == nullptr || field->getParent()->isUnion()) return std::nullopt;
    return field->getFieldIndex();
  }
  if (isa<UnaryOperator>(access)) return 0;
  const auto* element = dyn_cast<ArraySubscriptExpr>(access);
  return element != nullptr ? integer_value(program, element->getRHS()) : std::nullopt;
}

std::string spell(QualType type) {
  if (type->isPointerType() || type->isArrayType()) {
    const QualType inner =
        type->isArrayType() ? type->getAsArrayTypeUnsafe()->getElementType() : type->getPointeeType();
    const std::string name = inner->isArrayType() ? "" : spell(inner);
    return name.empty() ? "" : address_space(type->isArrayType() ? type : inner) + name + " *";
  }
  if (const auto* vector = type->getAs<ExtVectorType>()) {
    return spell(vector->getElementType()) + std::to_string(vector->getNumElements());
  }
  if (const auto* named = type->getAs<TypedefType>(); named != nullptr && !type->isArithmeticType()) {
    return named->getDecl()->getName().str();
  }
  if (const RecordDecl* record = type->getAsRecordDecl()) {
    return record->getName().empty() ? "" : record->getKindName().str() + " " + record->getName().str();
  }
  if (type->isSamplerT()) return "sampler_t";
  if (type->isImageType()) {
    const std::string name = QualType(type->getCanonicalTypeUnqualified()).getAsString();  // "__read_only image2d_t"
    return name.starts_with("__read_only") ? llvm::StringRef(name).split(' ').second.str() : name.substr(2);
  }
  if (type->isEnumeralType()) return "int";
  if (type->isBooleanType()) return "bool";
  if (!type->isBuiltinType() || !(type->isArithmeticType() || type->isVoidType())) return "";
  const std::string name = QualType(type->getUnqualifiedDesugaredType(), 0).getAsString();
  const auto [sign, rest] = llvm::StringRef(name).split(' ');
  if (sign == "__fp16") return "half";
  return sign == "unsigned" ? "u" + rest.str() : name;
}

std::string constant_of(QualType type) {
  if (type->isExtVectorType()) return "( " + spell(type) + " ) 1";
  const std::string name = spell(type);
  if (name == "float") return "1.f";
  if (name == "double") return "1.";
  if (name == "uint") return "1u";
  if (name == "long") return "1L";
  if (name == "ulong") return "1uL";
  return type->isArithmeticType() ? "1" : "";
}

// 1 is harmless as a divisor, a factor or a count. Only 0 is sure to be a valid index.
std::string constant_for(const Program& program, const Expr* place) {
  if (is_assigned(program, place)) return "";
  const Stmt* user = user_of(program, place);
  if (isa_and_nonnull<ArraySubscriptExpr>(user) && place->getType()->isIntegerType()) return "0";
  if (place->getType()->isExtVectorType() && is(base_of(user), place))
    return "( " + constant_of(place->getType()) + " )";
  return is_number(place->getType()) && fits(program, place, program.tree().IntTy) ? "1"
                                                                                   : constant_of(place->getType());
}

bool same_type(QualType left, QualType right) {
  if (left->isPointerType() && right->isPointerType()) {
    const QualType from = left->getPointeeType();
    const QualType to = right->getPointeeType();
    return from.getAddressSpace() == to.getAddressSpace() && same_type(from, to);
  }
  return left->getCanonicalTypeUnqualified() == right->getCanonicalTypeUnqualified();
}

bool is_number(QualType type) { return type->isArithmeticType() || type->isExtVectorType(); }

bool can_be_kernel_parameter(QualType type) {
  if (type->isPointerType() || type->isArrayType()) {
    const std::string name = spell(type);
    const QualType memory = type->isArrayType() ? type : type->getPointeeType();
    return std::ranges::count(name, '*') == 1 &&
           (!address_space(memory).empty() || memory.getAddressSpace() == LangAS::Default);
  }
  return (is_number(type) && !type->isBooleanType() && !type->isHalfType()) || type->isRecordType() ||
         type->isSamplerT() || type->isImageType();
}

bool fits(const Program& program, const Expr* place, QualType type) {
  const QualType wanted = place->getType();
  if (same_type(wanted, type) || is_discarded(program, place)) return true;
  const Stmt* user = user_of(program, place);
  if (user == nullptr || wants_exact_type(user, place)) return false;
  if (is_tested(user, place) && wanted->isScalarType()) return type->isScalarType();
  if (wanted->isArithmeticType() && type->isExtVectorType()) {
    return writes(user, place) && is_discarded(program, llvm::cast<Expr>(user));  // a scalar is assigned to all lanes
  }
  if (!is_number(wanted) || !type->isArithmeticType()) return false;
  if (wanted->isExtVectorType()) {
    const bool other_is_vector =
        isa<BinaryOperator>(user) && llvm::any_of(program.children(user), [&](const Stmt* other) {
          return other != place && llvm::cast<Expr>(other)->getType()->isExtVectorType();
        });
    return !writes(user, place) && (other_is_vector || isa<DeclStmt, ReturnStmt, CallExpr>(user));
  }
  // An operand may be what gives the whole its type.
  const auto* whole = dyn_cast<Expr>(user);
  if (isa<BinaryOperator, UnaryOperator, ConditionalOperator>(user) && same_type(whole->getType(), wanted) &&
      !fits(program, whole, type))
    return false;
  return type->isIntegerType() || !wanted->isIntegerType() || !wants_integer(user);
}

bool is_constant(const Program& program, const Expr* expression) {
  return !expression->containsErrors() && !expression->isValueDependent() && expression->isEvaluatable(program.tree());
}

std::optional<std::int64_t> integer_value(const Program& program, const Expr* expression) {
  if (!is_constant(program, expression)) return std::nullopt;
  const std::optional<llvm::APSInt> value = expression->getIntegerConstantExpr(program.tree());
  return value ? value->tryExtValue() : std::nullopt;
}

bool is_discarded(const Program& program, const Expr* expression) {
  const Stmt* user = program.parent(expression);
  if (const auto* loop = dyn_cast_or_null<ForStmt>(user)) return !is(loop->getCond(), expression);
  if (const auto* comma = dyn_cast_or_null<BinaryOperator>(user); comma != nullptr && comma->isCommaOp()) {
    return is(comma->getLHS(), expression) || is_discarded(program, comma);
  }
  return program.is_statement(expression);
}

bool is_assigned(const Program& program, const Expr* expression) {
  const Expr* element = element_of(program, expression);
  const Stmt* user = user_of(program, element);
  return writes(user, element) || takes_address(user);
}

const Expr* write_to(const Program& program, const Expr* expression) {
  const Expr* element = element_of(program, expression);
  const auto* user = dyn_cast_or_null<Expr>(user_of(program, element));
  return writes(user, element) && is_discarded(program, user) ? user : nullptr;
}

bool has_effects(const Program& program, const Stmt* node) {
  return llvm::any_of(program.within(node), [](const Stmt* inner) {
    return changed_by(inner) != nullptr || (isa<CallExpr>(inner) && !is_pure(llvm::cast<CallExpr>(inner)));
  });
}

bool needs_parentheses(const Program& program, const Expr* place, const Expr* inner) {
  inner = skip_implicit(inner);
  const Stmt* outer = program.parent(place);
  const auto* binary = dyn_cast<BinaryOperator>(inner);
  if (binary != nullptr && binary->isCommaOp()) return !is_discarded(program, place);
  if (is_postfix(outer) || (is(base_of(outer), place) && !isa<UnaryOperator>(outer))) {
    return isa<BinaryOperator, ConditionalOperator, UnaryOperator, CStyleCastExpr, CompoundLiteralExpr>(inner);
  }
  const auto* outer_binary = dyn_cast_or_null<BinaryOperator>(outer);
  if (outer_binary != nullptr && outer_binary->isAssignmentOp() && is(outer_binary->getRHS(), place)) return false;
  if (binary != nullptr && outer_binary != nullptr) {
    // Clang numbers the operators by falling precedence, and equal ones group from the left.
    const bool on_left = is(outer_binary->getLHS(), place);
    return binary->getOpcode() > outer_binary->getOpcode() ||
           (!on_left && !(binary->isMultiplicativeOp() && !outer_binary->isMultiplicativeOp()));
  }
  if (binary != nullptr && isa_and_nonnull<ConditionalOperator>(outer)) return binary->isAssignmentOp();
  return isa<BinaryOperator, ConditionalOperator>(inner) &&
         isa_and_nonnull<BinaryOperator, ConditionalOperator, UnaryOperator, CStyleCastExpr>(outer);
}

}  // namespace clshrink::passes
