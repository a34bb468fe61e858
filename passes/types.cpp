// Types: structs, arrays, pointers and vectors become what they hold.
#include <clang/AST/TypeOrdering.h>
#include <llvm/ADT/StringExtras.h>

#include <map>

#include "passes/ast/expression_uses.h"
#include "passes/ast/repairs.h"
#include "passes/passes.h"

namespace clshrink::passes {

using namespace clang;

namespace {

// All that declares a variable, up to its initialiser.
Span type_and_name(const Program& program, const VarDecl* variable) {
  const Span span = program.span(variable);
  const Span value = program.span(variable->getInit());
  return value.valid() ? Span{span.begin, value.begin - 1} : span;
}

// The s.a, s[i] or *s around a use of s, if there is one.
const Expr* access_of(const Program& program, const Stmt* use) {
  return base_of(program.parent(use)) == use ? llvm::cast<Expr>(program.parent(use)) : nullptr;
}

Rewrite make_scalar(const Program& program, const VarDecl* variable) {
  const Expr* first = access_of(program, program.references(variable).front());
  const bool is_called = owner_of(variable) == nullptr || !program.calls(owner_of(variable)).empty();
  const DeclStmt* declaration = program.declaration_of(variable);
  if (first == nullptr || (declaration != nullptr ? !declaration->isSingleDecl() : is_called))
    return Rewrite::impossible();

  // A pointer to a struct or vector becomes a pointer to the member, so that stores stay alive.
  const bool stays_pointer = variable->getType()->isPointerType() && isa<MemberExpr, ExtVectorElementExpr>(first);
  const std::string type = spell(first->getType());
  if (type.empty()) return Rewrite::impossible();
  const std::string name = variable->getName().str();
  const std::string space = spell(variable->getType()).starts_with("local") ? "local " : "global ";
  Rewrite rewrite;
  if (variable->getType()->isArrayType()) {
    rewrite.remove(program.tokens().bracketed(single_token(program.name(variable)).end));
  } else if (!first->getType()->isArrayType()) {
    rewrite.replace(type_and_name(program, variable), stays_pointer ? space + type + " * " + name : type + " " + name);
  } else {
    return Rewrite::impossible();
  }
  for (const Stmt* use : program.references(variable)) {
    const Expr* access = access_of(program, use);
    if (access == nullptr || !same_type(access->getType(), first->getType())) return Rewrite::impossible();
    if (stays_pointer) {
      rewrite.replace(program.span(access), "* " + name);
    } else {
      rewrite.keep_only(program.span(access), program.span(use));
    }
  }
  const Expr* value = skip_implicit(variable->getInit());
  const auto* list = dyn_cast_or_null<InitListExpr>(value);
  if (list != nullptr && list->getNumInits() > 0) {
    rewrite.keep_only(program.span(list), program.span(list->getInit(0)));
  } else if (value != nullptr) {
    rewrite.replace(program.span(value), is_number(first->getType()) ? "1" : "");
  }
  return rewrite;
}

// global int *p  ->  int *p, where no pointer to it is passed on, nor comes from a caller
void make_private(const Program& program, const VarDecl* variable, Changes& changes) {
  const FunctionDecl* function = owner_of(variable);
  const bool is_given =
      isa<ParmVarDecl>(variable) && (function == nullptr || is_kernel(function) || !program.calls(function).empty());
  const auto stays_here = [&](const Stmt* use) {
    const Expr* access = access_of(program, use);
    if (access == nullptr) return is_number(variable->getType());
    return !access->getType()->isArrayType() && !isa_and_nonnull<UnaryOperator>(user_of(program, access));
  };
  if (is_given || variable->hasInit() || !llvm::all_of(program.references(variable), stays_here)) return;
  for (Index token = program.span(variable).begin; token < program.name(variable); ++token) {
    const llvm::StringRef word = llvm::StringRef(program.tokens()[token]).ltrim('_');
    if (word == "global" || word == "local" || word == "constant")
      changes.offer(Risk::high, Rewrite().remove(single_token(token)));
  }
}

// float4  ->  float, everywhere. The swizzles go, and so do the casts of numbers.
void narrow_vectors(const Program& program, Changes& changes) {
  std::map<std::string, Rewrite> rewrites;
  for (const auto* swizzle : program.all<ExtVectorElementExpr>()) {
    const QualType type = swizzle->getBase()->getType();
    if (!type->isExtVectorType()) continue;
    rewrites[spell(type)].keep_only(program.span(swizzle), program.span(swizzle->getBase()));
  }
  for (const auto* cast : program.all<CStyleCastExpr>()) {
    if (const auto* vector = cast->getType()->getAs<ExtVectorType>(); vector != nullptr && is_constant(program, cast))
      rewrites[spell(cast->getType())].replace(program.span(cast), constant_of(vector->getElementType()));
  }
  for (auto& [vector, rewrite] : rewrites) {
    const std::string scalar = vector.substr(0, vector.find_first_of("0123456789"));
    for (const Index mention : program.mentions(vector)) rewrite.replace(single_token(mention), scalar);
    changes.offer(Risk::high, rewrite);
  }
}

// Only where each use is of one part, which is always the same.
Rewrite split(const Program& program, const VarDecl* variable) {
  const DeclStmt* declaration = program.declaration_of(variable);
  const bool is_own = declaration != nullptr
                          ? declaration->isSingleDecl() && !variable->hasInit()
                          : owner_of(variable) != nullptr && program.calls(owner_of(variable)).empty();
  const QualType type = variable->getType();
  if (!is_own || (!type->isArrayType() && !type->isStructureType()) || type.getAddressSpace() == LangAS::opencl_local)
    return Rewrite::impossible();
  Rewrite rewrite;
  std::map<std::string, std::string> parts;
  for (const Stmt* use : program.references(variable)) {
    const Expr* access = access_of(program, use);
    const std::optional<std::int64_t> number = access != nullptr ? part_number(program, access) : std::nullopt;
    if (!number || !is_number(access->getType()) || access->getType().isVolatileQualified())
      return Rewrite::impossible();
    if (takes_address(user_of(program, access))) return Rewrite::impossible();
    const std::string name = "$part" + std::to_string(program.name(variable)) + "_" + std::to_string(*number);
    parts[name] = spell(access->getType()) + " " + name;
    rewrite.replace(program.span(access), name);
  }
  return rewrite.replace(program.span(variable),
                         llvm::join(llvm::make_second_range(parts), declaration != nullptr ? " ; " : " , "));
}

// Puts `type` wherever the declaration's name stands, and removes the declaration.
Rewrite replace_type(const Program& program, const NamedDecl* named, const Insertions& type) {
  const Span item = program.tokens().item_at(program.name(named));
  Rewrite rewrite = Rewrite().remove(item);
  for (const Index mention : program.mentions(named->getName())) {
    const bool tagged = program.tokens()[mention - 1] == "struct" || program.tokens()[mention - 1] == "union";
    if (!item.holds(single_token(mention))) rewrite.replace({tagged ? mention - 1 : mention, mention + 1}, type);
  }
  return rewrite;
}

// typedef int row[4]; row r;  ->  int r[4];
Rewrite inline_array_type(const Program& program, const TypedefDecl* alias) {
  const Span item = program.tokens().item_at(program.name(alias));
  if (!item.valid()) return Rewrite::impossible();
  Rewrite rewrite = replace_type(program, alias, {copy_of({item.begin + 1, program.name(alias)})});
  for (const Index mention : program.mentions(alias->getName())) {
    if (item.holds(single_token(mention))) continue;
    if (!is_word(program.tokens()[mention + 1])) return Rewrite::impossible();
    rewrite.replace({mention + 2, mention + 2}, {copy_of({program.name(alias) + 1, item.end - 1})});
  }
  return rewrite;
}

// struct S { int a; };  struct S s;  s.a  ->  int s;  s
void unwrap_struct(const Program& program, const NamedDecl* named, const RecordDecl* record, Changes& changes) {
  if (record == nullptr || !llvm::hasSingleElement(record->fields()) || named->getName().empty()) return;
  const FieldDecl* field = *record->field_begin();
  if (field->getType()->isArrayType()) return;
  Rewrite rewrite = replace_type(program, named, {new_tokens(spell(field->getType()))});
  for (const Stmt* reference : program.references(field)) {
    const auto* member = llvm::cast<MemberExpr>(reference);
    const Span access{program.span(member->getBase()).end, program.span(member).end};
    member->isArrow() ? rewrite.replace(access, "[ 0 ]") : rewrite.remove(access);
  }
  changes.offer(Risk::slight, rewrite);
}

}  // namespace

// float t[8]; t[i] = x;  ->  float t; t = x;    and the same for structs, vectors and pointers
void make_scalars(const Program& program, Changes& changes) {
  for (const auto* variable : program.all<VarDecl>()) {
    if (!variable->isLocalVarDeclOrParm() || program.references(variable).empty()) continue;
    changes.offer(Risk::high, make_scalar(program, variable));
    make_private(program, variable, changes);
  }
  narrow_vectors(program, changes);
}

// float t[8]; t[2] = t[5];  ->  float a; float b; a = b;    and the same for structs
void split_aggregates(const Program& program, Changes& changes) {
  for (const auto* variable : program.all<VarDecl>()) {
    if (variable->isLocalVarDeclOrParm()) changes.offer(Risk::slight, split(program, variable));
  }
}

// A failure that comes from the total size of private or local memory needs only one array.
// float a[8]; float b[4]; a[i] = b[j];  ->  float a[12]; a[i] = a[j];
void merge_arrays(const Program& program, Changes& changes) {
  const auto type_of = [&](const VarDecl* array) { return program.tree().getAsConstantArrayType(array->getType()); };
  llvm::DenseMap<QualType, const VarDecl*> latest;  // by the type of an element
  for (const auto* array : program.all<VarDecl>()) {
    if (program.declaration_of(array) == nullptr || type_of(array) == nullptr || array->hasInit()) continue;
    const VarDecl* earlier = std::exchange(latest[type_of(array)->getElementType().getCanonicalType()], array);
    if (earlier == nullptr || !program.span(program.parent(program.declaration_of(earlier))).holds(program.span(array)))
      continue;
    const Span size = inside(program.tokens().bracketed(single_token(program.name(earlier)).end));
    Rewrite rewrite = remove_variable(program, array);
    rewrite.replace(size, std::to_string(type_of(earlier)->getZExtSize() + type_of(array)->getZExtSize()));
    for (const Stmt* use : program.references(array)) rewrite.replace(program.span(use), earlier->getName().str());
    changes.offer(Risk::high, rewrite.need(program.name(earlier)));
  }
}

// typedef float real; real x;  ->  float x;    enum { N = 3 }; N  ->  3
void inline_types(const Program& program, Changes& changes) {
  for (const auto* alias : program.all<TypedefDecl>()) {
    if (!alias->getDeclContext()->isFileContext()) continue;
    const QualType type = alias->getUnderlyingType();
    if (type->isRecordType()) {
      unwrap_struct(program, alias, type->getAsRecordDecl(), changes);
    } else if (type->isArrayType()) {
      changes.offer(Risk::cosmetic, inline_array_type(program, alias));
    } else {
      changes.offer(type->isEnumeralType() ? Risk::slight : Risk::cosmetic,
                    replace_type(program, alias, {new_tokens(spell(type))}));
    }
  }
  for (const auto* record : program.all<RecordDecl>()) {
    if (record->isFreeStanding()) unwrap_struct(program, record, record, changes);
  }
  for (const auto* constant : program.all<EnumConstantDecl>()) {
    Rewrite rewrite = Rewrite().remove(program.tokens().with_comma(program.span(constant)));
    const std::int64_t value = constant->getInitVal().getExtValue();
    for (const Stmt* use : program.references(constant))
      rewrite.replace(program.span(use), value < 0 ? "- " + std::to_string(-value) : std::to_string(value));
    const bool is_last = llvm::hasSingleElement(llvm::cast<EnumDecl>(constant->getDeclContext())->enumerators());
    changes.offer(Risk::cosmetic, is_last ? rewrite.remove(program.tokens().item_at(program.name(constant))) : rewrite);
  }
}

}  // namespace clshrink::passes
