#include "passes/ast/repairs.h"

#include <clang/AST/TypeLoc.h>

#include "passes/ast/expression_uses.h"

namespace clshrink::passes {

using namespace clang;

namespace {

Span parameter_list(const Program& program, const FunctionDecl* function) {
  const FunctionTypeLoc type = function->getFunctionTypeLoc();
  return type ? program.tokens().bracketed(program.token(type.getLParenLoc())) : Span{};
}

// A launch has its sizes between the kernel's name and this list.
Span argument_list(const Program& program, const CallExpr* call) {
  Index opening = program.span(call->getCallee()).end;
  if (isa<CUDAKernelCallExpr>(call))
    while (opening < program.tokens().size() && program.tokens()[opening - 1] != ">>>") ++opening;
  return program.tokens().bracketed(opening);
}

// The tokens between two commas of a list, which hold qualifiers and attributes that Clang's range leaves out.
Span list_element(const Tokens& tokens, Span list, unsigned position) {
  const std::vector<Span> elements = tokens.elements_of(list);
  return position < elements.size() ? elements[position] : Span{};
}

bool can_change_parameters(const Program& program, const FunctionDecl* function) {
  const auto* method = dyn_cast_or_null<CXXMethodDecl>(function);
  return function != nullptr && !function->isMain() && !function->isOverloadedOperator() &&
         (method == nullptr || !method->isVirtual()) && program.knows_all_calls(function);
}

Rewrite remove_parameter(const Program& program, const ParmVarDecl* parameter) {
  const FunctionDecl* function = owner_of(parameter);
  if (!can_change_parameters(program, function)) return Rewrite::impossible();
  const Tokens& tokens = program.tokens();
  const unsigned position = parameter->getFunctionScopeIndex();
  Rewrite rewrite;
  for (const FunctionDecl* declaration : function->redecls()) {
    rewrite.remove(tokens.with_comma(list_element(tokens, parameter_list(program, declaration), position)));
  }
  for (const CallExpr* call : program.calls(function)) {
    if (position < call->getNumArgs() && isa<CXXDefaultArgExpr>(call->getArg(position))) continue;
    rewrite.remove(tokens.with_comma(list_element(tokens, argument_list(program, call), position)));
  }
  return rewrite;
}

Rewrite give_value(const Program& program, const VarDecl* local) {
  Rewrite parameter = make_parameter(program, local);
  if (parameter.possible()) return parameter;
  if (local->getType().getAddressSpace() == LangAS::opencl_local) return {};
  if (local->getType()->isPointerType()) return Rewrite::impossible();
  return Rewrite().insert(program.span(local).end, is_number(local->getType()) ? "= 0" : "= { 0 }");
}

// Whether the variable has a value when it is read, even without the writes in `gone`.
bool stays_initialised(const Program& program, const VarDecl* local, Span gone) {
  const DeclStmt* declaration = program.declaration_of(local);
  if (declaration == nullptr || local->hasInit() || gone.holds(program.span(declaration))) return true;
  for (const Stmt* reference : program.references(local)) {
    if (gone.holds(program.span(reference))) continue;
    const Expr* write = write_to(program, llvm::cast<Expr>(reference));
    const auto* assignment = dyn_cast_or_null<BinaryOperator>(write);
    if (assignment == nullptr || assignment->getOpcode() != BO_Assign) return false;
    if (program.parent(write) == program.parent(declaration) || !is_number(local->getType())) return true;
  }
  return true;
}

}  // namespace

const FunctionDecl* owner_of(const VarDecl* variable) { return dyn_cast<FunctionDecl>(variable->getDeclContext()); }

Rewrite remove_statement(const Program& program, const Stmt* statement) {
  const Stmt* outer = program.parent(statement);
  if (program.is_statement(statement)) {
    const Span span = program.statement_span(statement);
    return isa<CompoundStmt>(outer) ? Rewrite().remove(span) : Rewrite().replace(span, ";");
  }
  if (isa_and_nonnull<DeclStmt>(statement)) return Rewrite().replace(program.span(statement), ";");
  if (isa_and_nonnull<ForStmt>(outer)) return Rewrite().remove(program.span(statement));
  return Rewrite().replace(program.span(statement), "0");
}

Rewrite repair_after(const Program& program, const Stmt* statement) {
  const Span gone = program.span(statement);
  Rewrite rewrite;
  llvm::SmallPtrSet<const VarDecl*, 8> seen;
  for (const Stmt* inner : program.within(statement)) {
    if (const auto* label = dyn_cast<LabelStmt>(inner)) {
      for (const Stmt* jump : program.references(label->getDecl())) {
        if (!gone.holds(program.span(jump))) rewrite.add(remove_statement(program, jump));
      }
    }
    const VarDecl* variable = variable_named(inner);
    if (variable != nullptr && !variable->hasInit() && is_assigned(program, llvm::cast<Expr>(inner)) &&
        seen.insert(variable).second && !stays_initialised(program, variable, gone)) {
      rewrite.add(give_value(program, variable));
    }
  }
  return rewrite;
}

Span declarator_span(const Program& program, const DeclaratorDecl* declared) {
  const Tokens& tokens = program.tokens();
  Span span{program.name(declared), program.span(declared).end};
  if (!span.valid()) return {};
  while (tokens[span.begin - 1] == "*") --span.begin;
  if (tokens[span.end] == "__attribute__") span.end = tokens.bracketed(span.end + 1).end;
  if (tokens[span.begin - 1] == "," || tokens[span.end] == ",") return tokens.with_comma(span);
  return tokens[span.end] == ";" ? Span{program.span(declared).begin, span.end + 1} : Span{};
}

Rewrite remove_variable(const Program& program, const VarDecl* variable) {
  if (const auto* parameter = dyn_cast<ParmVarDecl>(variable)) return remove_parameter(program, parameter);
  const DeclStmt* declaration = program.declaration_of(variable);
  if (declaration != nullptr && declaration->isSingleDecl()) return remove_statement(program, declaration);
  return Rewrite().remove(declarator_span(program, variable));
}

Rewrite add_parameter(const Program& program, const FunctionDecl* function, QualType type, const std::string& name) {
  if (!can_change_parameters(program, function)) return Rewrite::impossible();
  const std::vector<const CallExpr*> calls = program.calls(function);
  std::string spelling = spell(type);
  if (is_kernel(function) && type->isBooleanType()) spelling = "int";
  if (is_kernel(function) && type->isArrayType() && !can_be_kernel_parameter(type)) {
    spelling = spelling.empty() ? "" : "global " + spelling;
  } else if (is_kernel(function) && !can_be_kernel_parameter(type) && spelling != "int") {
    return Rewrite::impossible();
  }
  if (spelling.empty() || type->isVoidType() || (!calls.empty() && !is_number(type))) return Rewrite::impossible();

  Rewrite rewrite;
  for (const FunctionDecl* declaration : function->redecls()) {
    const Span list = parameter_list(program, declaration);
    if (!list.valid()) return Rewrite::impossible();
    if (list.size() == 3 && program.tokens()[list.begin + 1] == "void") rewrite.remove(single_token(list.begin + 1));
    rewrite.insert(list.begin + 1, spelling + " " + name + " ,");
  }
  // The name makes each argument's edit differ, so that two new parameters do not share one.
  for (const CallExpr* call : calls) {
    const Index first = argument_list(program, call).begin;
    rewrite.insert(first == Span::nowhere ? first : first + 1, "1 , @" + name);
  }
  return rewrite;
}

Rewrite make_parameter(const Program& program, const VarDecl* local) {
  const FunctionDecl* function = owner_of(local);
  if (function == nullptr || program.declaration_of(local) == nullptr ||
      llvm::any_of(function->parameters(),
                   [&](const ParmVarDecl* other) { return other->getName() == local->getName(); })) {
    return Rewrite::impossible();
  }
  return add_parameter(program, function, local->getType(), local->getName().str())
      .add(remove_variable(program, local));
}

Rewrite remove_element(const Tokens& tokens, Span element) {
  const bool is_last_of_several = tokens[element.end] != "," && tokens[element.begin - 1] == ",";
  return Rewrite().remove(is_last_of_several ? Span{element.begin - 1, element.end} : tokens.with_comma(element));
}

Rewrite remove_call(const Program& program, const CallExpr* call) {
  if (is_discarded(program, call)) return remove_statement(program, call);
  return Rewrite().replace(program.span(call), constant_for(program, call));
}

Rewrite remove_function(const Program& program, const FunctionDecl* function) {
  Rewrite rewrite;
  for (const FunctionDecl* declaration : function->redecls())
    rewrite.remove(program.tokens().item_at(program.name(declaration)));
  return rewrite;
}

Insertions copy_for(const Program& program, const Expr* place, const Expr* inner) {
  const Insertion copy = copy_of(program.span(inner));
  return needs_parentheses(program, place, inner) ? Insertions{new_tokens("("), copy, new_tokens(")")}
                                                  : Insertions{copy};
}

}  // namespace clshrink::passes
