#include "passes/ast/function_parts.h"

#include <llvm/ADT/SetVector.h>

namespace clshrink::passes {

using namespace clang;

Span result_type(const Program& program, const FunctionDecl* function) {
  return {program.span(function->getReturnTypeSourceRange()).begin, program.name(function)};
}

llvm::ArrayRef<const Expr*> arguments_of(const CallExpr* call) {
  const bool has_object = isa<CXXOperatorCallExpr>(call) && isa_and_nonnull<CXXMethodDecl>(call->getDirectCallee());
  return llvm::ArrayRef(call->getArgs(), call->getNumArgs()).drop_front(has_object ? 1 : 0);
}

std::vector<const ReturnStmt*> returns_of(const Program& program, const FunctionDecl* function) {
  const auto returns = program.all_in<ReturnStmt>(function->getBody());
  return {returns.begin(), returns.end()};
}

std::vector<Span> explicit_instantiations(const Program& program) {
  const Tokens& tokens = program.tokens();
  std::vector<Span> found;
  for (const Index keyword : program.mentions("template")) {
    const Index begin = keyword - (tokens[keyword - 1] == "extern" ? 1 : 0);
    const bool starts_item =
        llvm::is_contained({"", ";", "{", "}"}, tokens[begin - 1]) || tokens.is_directive(begin - 1);
    if (tokens[keyword + 1] == "<" || !starts_item) continue;
    Index last = keyword;
    while (last + 1 < tokens.size() && tokens[last] != ";") ++last;
    found.push_back({begin, last + 1});
  }
  return found;
}

bool uses_object(const Stmt* node) {
  const auto* member = dyn_cast<MemberExpr>(node);
  return isa<CXXThisExpr>(node) || (member != nullptr && member->isImplicitAccess());
}

const Stmt* last_statement(const FunctionDecl* function) {
  return skip_implicit(llvm::cast<CompoundStmt>(function->getBody())->body_back());
}

std::vector<const clang::FunctionDecl*> reached_from(const Program& program, const clang::FunctionDecl* function) {
  llvm::SetVector<const clang::FunctionDecl*> reached;
  reached.insert(function);
  // In a template, only the instances know what is called.
  std::map<const Decl*, std::vector<const Stmt*>> calls_of_instances;
  if (program.is_cpp()) {
    for (const auto& [instance, calls] : program.instances().functions)
      if (instance->isTemplateInstantiation()) llvm::append_range(calls_of_instances[as_written(instance)], calls);
  }
  for (std::size_t next = 0; next < reached.size(); ++next) {
    std::vector<const Stmt*> nodes = calls_of_instances[as_written(reached[next])];
    llvm::append_range(nodes, program.within(reached[next]->getBody()));
    for (const clang::Stmt* node : nodes) {
      if (callee_of(node) == nullptr) continue;
      const auto* callee = as_written(callee_of(node))->getAsFunction();
      if (callee->getDefinition() != nullptr) reached.insert(callee->getDefinition());
    }
  }
  return {reached.begin(), reached.end()};
}

}  // namespace clshrink::passes
