// The faults that Clang does not warn about.
#include <fmt/format.h>

#include <map>

#include "passes/syntax/idle_code.h"
#include "passes/syntax/parse.h"
#include "passes/syntax/values.h"

namespace clshrink::passes {

using namespace clang;

namespace {

using Part = std::optional<std::int64_t>;  // an index or a field; nothing if it varies

// A use of a variable, or of a part of it.
struct Access {
  const Expr* whole;
  std::vector<Part> path;

  Part first_part() const { return path.empty() ? std::nullopt : path.front(); }
};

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
    if (has_distinct_parts) access.path.push_back(part_number(program, access.whole));
  }
  return access;
}

// A write at a varying index is taken to reach any element. One at a fixed index does not serve a varying read, nor
// its own right side.
bool may_set(const Program& program, const Access& write, const Access& read) {
  const auto reaches = [](const auto& parts) {
    return !std::get<0>(parts) || std::get<0>(parts) == std::get<1>(parts);
  };
  const bool is_fixed = !llvm::is_contained(write.path, std::nullopt);
  return llvm::all_of(llvm::zip(write.path, read.path), reaches) &&
         !(is_fixed && program.span(user_of(program, write.whole)).holds(program.span(read.whole)));
}

// Clang follows only whole scalars and vectors, not arrays, structs or local memory.
bool has_unset_part_read(const Program& program, const VarDecl* local) {
  if (local->hasInit() || !local->isLocalVarDecl()) return false;
  std::vector<Access> reads;
  std::map<Part, std::vector<Access>> writes;  // by first part
  for (const Stmt* reference : program.references(local)) {
    Access access = access_at(program, reference);
    const Stmt* user = user_of(program, access.whole);
    if (isa_and_nonnull<UnaryExprOrTypeTraitExpr>(user)) continue;
    const auto* unary = dyn_cast_or_null<UnaryOperator>(user);
    const bool escapes =
        access.whole->getType()->isArrayType() || (unary != nullptr && unary->getOpcode() == UO_AddrOf);
    if (escapes) return false;
    const bool is_set = is_assigned(program, access.whole) && !isa<CompoundAssignOperator, UnaryOperator>(user);
    (is_set ? writes[access.first_part()] : reads).push_back(std::move(access));
  }
  const ConstantArrayType* array = program.tree().getAsConstantArrayType(local->getType());
  const bool is_filled = array != nullptr && writes.size() >= array->getZExtSize();
  return llvm::any_of(reads, [&](const Access& read) {
    if (is_filled && !read.first_part()) return false;
    const auto sets = [&](const Access& write) { return may_set(program, write, read); };
    if (read.path.empty())
      return llvm::none_of(llvm::make_second_range(writes), [&](const auto& some) { return llvm::any_of(some, sets); });
    return llvm::none_of(writes[read.first_part()], sets) && llvm::none_of(writes[std::nullopt], sets);
  });
}

}  // namespace

Inspection answer(const Inspect& request) {
  Inspection found;
  Faults faults = parse(request.kernel.text, request.dialect, [&](ASTContext& tree) {
    const Program program(request.kernel, &tree);
    for (const auto* variable : program.all<VarDecl>()) {
      if (has_unset_part_read(program, variable))
        found.faults.insert(fmt::format("warning: '{}' is read where it is never set", variable->getName().str()));
    }
    for (const auto* function : program.all<FunctionDecl>()) {
      if (!function->hasBody() && !program.references(function).empty()) {
        found.faults.insert(fmt::format("warning: '{}' is used, but has no body", function->getNameAsString()));
      }
    }
    found.idle_code = idle_code(program);
  });
  found.faults.merge(faults);
  return found;
}

}  // namespace clshrink::passes
