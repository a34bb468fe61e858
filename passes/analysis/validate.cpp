// What a candidate is checked for, beyond the warnings of Clang.
#include <fmt/format.h>

#include "passes/analysis/optimised_away.h"
#include "passes/ast/expression_uses.h"
#include "passes/ast/parse.h"

namespace clshrink::passes {

using namespace clang;

namespace {

// A field's number, or an index as it is written. Empty for an index that takes many values.
using Part = std::string;

// A use of a variable, or of a part of it.
struct Access {
  const Expr* whole;
  std::vector<Part> path;

  Part first_part() const { return path.empty() ? "" : path.front(); }
};

// Whether a loop around the index changes one of its variables.
bool is_swept(const Program& program, const Expr* index) {
  const Stmt* outermost = nullptr;
  for (const Stmt* outer = index; outer != nullptr; outer = program.parent(outer))
    outermost = is_loop(outer) ? outer : outermost;
  const Span loop = program.span(outermost);
  return loop.valid() && llvm::any_of(program.all_in<DeclRefExpr>(index), [&](const DeclRefExpr* name) {
           return loop.holds(single_token(program.name(name->getDecl()))) ||
                  llvm::any_of(program.references(name->getDecl()), [&](const Stmt* use) {
                    return loop.holds(program.span(use)) && is_assigned(program, llvm::cast<Expr>(use));
                  });
         });
}

Part part_at(const Program& program, const Expr* access) {
  if (const auto number = part_number(program, access)) return std::to_string(*number);
  const auto* element = dyn_cast<ArraySubscriptExpr>(access);
  // In local memory, the other work-items write too.
  const bool is_shared = access->getType().getAddressSpace() == LangAS::opencl_local;
  if (element == nullptr || is_shared || is_swept(program, element->getRHS())) return "";
  Part text;
  const Span index = program.span(element->getRHS());
  for (Index token = index.begin; token < index.end; ++token) text += program.tokens()[token];
  return text;
}

// The parts of a union overlap, and the lanes of a vector have many names, so the path ends there.
Access access_at(const Program& program, const Stmt* reference) {
  Access access{llvm::cast<Expr>(reference), {}};
  bool has_distinct_parts = true;
  while (!access.whole->getType()->isPointerType()) {
    const Stmt* user = user_of(program, access.whole);
    if (base_of(user) == nullptr || base_of(user)->IgnoreParens() != access.whole) break;
    const QualType type = access.whole->getType();
    has_distinct_parts = has_distinct_parts && (type->isArrayType() || type->isStructureType());
    access.whole = llvm::cast<Expr>(user);
    if (has_distinct_parts) access.path.push_back(part_at(program, access.whole));
  }
  return access;
}

// A write to one place does not serve its own right side.
bool may_set(const Program& program, const Access& write, const Access& read) {
  const bool reaches = llvm::all_of(llvm::zip(write.path, read.path), [](const auto& parts) {
    return std::get<0>(parts).empty() || std::get<0>(parts) == std::get<1>(parts);
  });
  return reaches && (llvm::is_contained(write.path, "") ||
                     !program.span(user_of(program, write.whole)).holds(program.span(read.whole)));
}

// Whether some part of a local variable is read that no write can have set. Clang follows only whole scalars and
// vectors, not arrays, structs or local memory. This ignores order and conditions, and trusts whatever gets a pointer.
bool has_unset_read(const Program& program, const VarDecl* local) {
  if (local->hasInit() || !local->isLocalVarDecl()) return false;
  std::vector<Access> reads;
  std::map<Part, std::vector<Access>> writes;  // by first part
  for (const Stmt* reference : program.references(local)) {
    Access access = access_at(program, reference);
    const Stmt* user = user_of(program, access.whole);
    if (isa_and_nonnull<UnaryExprOrTypeTraitExpr>(user)) continue;
    if (access.whole->getType()->isArrayType() || takes_address(user)) return false;
    const bool is_set = is_assigned(program, access.whole) && !isa<CompoundAssignOperator, UnaryOperator>(user);
    (is_set ? writes[access.first_part()] : reads).push_back(std::move(access));
  }
  const ConstantArrayType* array = program.tree().getAsConstantArrayType(local->getType());
  if (array != nullptr && writes.size() >= array->getZExtSize()) return false;

  const bool has_writes = !writes.empty();
  return llvm::any_of(reads, [&](const Access& read) {
    if (read.path.empty()) return !has_writes;
    const auto sets = [&](const Access& write) { return may_set(program, write, read); };
    return llvm::none_of(writes[read.first_part()], sets) && llvm::none_of(writes[""], sets);
  });
}

}  // namespace

Validation validate(const Validate& request) {
  Validation found;
  Faults faults = parse(request.kernel.text, request.dialect, [&](ASTContext& tree) {
    const Program program(request.kernel, &tree);
    for (const auto* variable : program.all<VarDecl>()) {
      if (has_unset_read(program, variable))
        found.faults.insert(fmt::format("warning: '{}' is read where it is never set", variable->getName().str()));
    }
    for (const auto* function : program.all<FunctionDecl>()) {
      // A program of several files may define it in another.
      if (tree.getLangOpts().OpenCL && !function->hasBody() && !program.references(function).empty()) {
        found.faults.insert(fmt::format("warning: '{}' is used, but has no body", function->getNameAsString()));
      }
    }
    // C99 allows this, and so does Clang, but OpenCL C does not.
    for (const auto* field : program.all<FieldDecl>()) {
      if (field->getType()->isIncompleteArrayType())
        found.faults.insert(fmt::format("warning: the member '{}' has no size", field->getNameAsString()));
    }
    found.optimised_away = optimised_away(program);
  });
  found.faults.merge(faults);
  return found;
}

}  // namespace clshrink::passes
