#include "passes/analysis/dead_code.h"

#include <llvm/ADT/StringExtras.h>

#include <map>

#include "passes/ast/expression_uses.h"
#include "passes/ast/repairs.h"

namespace clshrink::passes {

using namespace clang;

namespace {

void add_variable(const Program& program, const VarDecl* variable, std::vector<RemovableWhenUnused>& removable) {
  Rewrite removal = remove_variable(program, variable);
  std::vector<Index> uses;
  for (const Stmt* reference : program.references(variable)) {
    if (const Expr* write = write_to(program, llvm::cast<Expr>(reference))) {
      removal.add(remove_statement(program, write));
    } else {
      uses.push_back(program.span(reference).begin);
    }
  }
  // Clang's tree does not show a use in an array's size, nor in code that it could not parse.
  const Span function = program.tokens().item_at(program.name(variable));
  const std::vector<Index>& mentions = program.mentions(variable->getName());
  for (auto mention = std::ranges::lower_bound(mentions, program.name(variable));
       mention != mentions.end() && *mention < function.end; ++mention) {
    if (program.tokens()[*mention - 1] != ".") uses.push_back(*mention);
  }
  // A template may be deduced from it, so it does not go along with other changes.
  if (isa<ParmVarDecl>(variable) && variable->getType()->isDependentType() && !uses.empty()) return;
  const bool only_declared = !variable->hasInit() && uses.size() == program.references(variable).size() &&
                             (owner_of(variable) == nullptr || program.calls(owner_of(variable)).empty());
  add_removable(removable, std::move(uses), removal, only_declared ? Risk::slight : Risk::full);
}

void add_fields(const Program& program, std::vector<RemovableWhenUnused>& removable) {
  std::multimap<const RecordDecl*, const InitListExpr*> lists;
  for (const auto* list : program.all<InitListExpr>()) lists.emplace(list->getType()->getAsRecordDecl(), list);
  for (const auto* field : program.all<FieldDecl>()) {
    if (field->getName().empty()) continue;
    Rewrite removal = Rewrite().remove(declarator_span(program, field));
    const auto [first, last] = lists.equal_range(field->getParent());
    for (const auto& [record, list] : llvm::make_range(first, last)) {
      if (field->getFieldIndex() >= list->getNumInits()) continue;
      removal.remove(program.tokens().with_comma(program.span(list->getInit(field->getFieldIndex()))));
    }
    std::vector<Index> uses;
    for (const Stmt* reference : program.references(field)) uses.push_back(program.span(reference).end - 1);
    for (const Index mention : program.mentions(field->getName())) {
      // In C++, a template or a constructor names a field in ways that the tree does not resolve.
      if (program.tokens()[mention - 1] == "." || program.tree().getLangOpts().CPlusPlus) uses.push_back(mention);
    }
    std::erase_if(uses, [&](Index use) { return use >= program.tokens().size(); });
    add_removable(removable, std::move(uses), removal, Risk::slight);
  }
}

// A branch, loop or block is dead once the statements in it are gone. Each is known by its last token.
void add_control(const Program& program, const Stmt* control, std::vector<RemovableWhenUnused>& removable) {
  std::vector<const Stmt*> bodies = isa<CompoundStmt>(control) ? std::vector{control} : bodies_of(control);
  const auto has_effect = [&](const CallExpr* call) { return has_effects(program, call); };
  for (const Stmt* part : program.children(control))
    if (control != bodies.front() && !llvm::is_contained(bodies, part) &&
        llvm::any_of(program.all_in<CallExpr>(part), has_effect))
      return;
  std::vector<Index> ends;
  for (const Stmt* body : bodies) {
    for (const Stmt* inner : isa<CompoundStmt>(body) ? program.children(body) : std::vector{body}) {
      if (!program.statement_span(inner).valid()) return;
      if (!isa<NullStmt>(inner)) ends.push_back(program.statement_span(inner).end - 1);
    }
  }
  const Rewrite removal = remove_statement(program, control);
  if (removal.possible() && !ends.empty()) removable.push_back({std::move(ends), removal.edits(), Risk::full});
}

}  // namespace

void add_removable(std::vector<RemovableWhenUnused>& removable, std::vector<Index> uses, const Rewrite& removal,
                   Risk risk) {
  if (!removal.possible() || llvm::is_contained(uses, Span::nowhere)) return;
  RemovableWhenUnused dependent{std::move(uses), removal.edits(), risk};
  // A use within the removal itself, as in x += x, keeps nothing alive.
  std::vector<Span> spans;
  for (const Edit& edit : dependent.edits) spans.push_back(edit.span);
  std::ranges::sort(spans, {}, &Span::begin);
  std::erase_if(dependent.uses, [&](Index use) {
    const auto after = std::ranges::upper_bound(spans, use, {}, &Span::begin);
    return after != spans.begin() && std::prev(after)->holds(single_token(use));
  });
  removable.push_back(std::move(dependent));
}

std::vector<RemovableWhenUnused> dependent_declarations(const Program& program) {
  if (program.is_cpp()) return dependent_cpp_declarations(program);
  // A function's prototypes and its definition go together, as do the names that one item declares.
  struct Group {
    Rewrite removal;
    std::vector<Index> uses;
    Risk risk = Risk::slight;
    bool is_kernel = false;
  };
  std::map<Index, Group> groups;
  for (const auto* named : program.all<NamedDecl>()) {
    if (isa<FieldDecl>(named) || named->getParentFunctionOrMethod() != nullptr) continue;
    const Span item = program.tokens().item_at(program.name(named));
    const auto* function = dyn_cast<FunctionDecl>(named);
    if (!item.valid() || (function != nullptr && !function->isFirstDecl() && !function->getFirstDecl()->isImplicit()))
      continue;
    const auto [entry, is_new] = groups.try_emplace(item.begin);
    Group& group = entry->second;
    if (is_new) group.removal = function != nullptr ? remove_function(program, function) : Rewrite().remove(item);
    llvm::append_range(group.uses, program.uses_of(named));
    if (isa<FunctionDecl, VarDecl>(named)) group.risk = Risk::full;
    if (function != nullptr) group.is_kernel = is_kernel(function->getMostRecentDecl());
  }

  std::vector<RemovableWhenUnused> removable;
  for (auto& [begin, group] : groups) {
    if (!group.is_kernel) add_removable(removable, std::move(group.uses), group.removal, group.risk);
  }
  return removable;
}

std::vector<RemovableWhenUnused> dependent_code(const Program& program) {
  std::vector<RemovableWhenUnused> removable;
  for (const auto* variable : program.all<VarDecl>()) {
    if (variable->isLocalVarDeclOrParm() && !isa<DecompositionDecl>(variable))
      add_variable(program, variable, removable);
  }
  add_fields(program, removable);
  for (const auto* label : program.all<LabelStmt>()) {
    std::vector<Index> jumps;
    for (const Stmt* jump : program.references(label->getDecl())) jumps.push_back(program.span(jump).begin);
    const Span name{program.span(label).begin, program.statement_span(label->getSubStmt()).begin};
    add_removable(removable, std::move(jumps), Rewrite().remove(name), Risk::cosmetic);
  }
  for (const auto* statement : program.all<Stmt>()) {
    const bool is_inner_block =
        isa<CompoundStmt>(statement) && isa_and_nonnull<CompoundStmt>(program.parent(statement));
    if (is_inner_block || isa<IfStmt>(statement) || is_loop(statement)) add_control(program, statement, removable);
  }
  return removable;
}

void need_named_types(const Program& program, std::vector<Change>& changes) {
  std::map<llvm::StringRef, Index> types;
  for (const auto* type : program.all<TypeDecl>()) {
    if (type->getIdentifier() != nullptr && program.name(type) != Span::nowhere)
      types.emplace(type->getName(), program.name(type));
  }
  for (Change& change : changes) {
    for (const Edit& edit : change.edits) {
      for (const Insertion& piece : edit.pieces) {
        for (const llvm::StringRef word : llvm::split(piece.text, ' ')) {
          if (const auto type = types.find(word); type != types.end()) change.needs.push_back(type->second);
        }
      }
    }
  }
}

}  // namespace clshrink::passes
