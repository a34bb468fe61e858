// for (...) { sum += f(i); }
//   ->  noinline void part(int i, float *sum_ptr) { float sum = *sum_ptr; { sum += f(i); } *sum_ptr = sum; }
//       for (...) { part(i, &sum); }
// The block's text stays as it is, since its macros may name the variables.
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <llvm/ADT/MapVector.h>

#include "passes/ast/expression_uses.h"
#include "passes/fix/refactorings.h"

namespace clshrink::passes {

using namespace clang;

namespace {

bool holds_pointer(QualType type) {
  const auto* record = type->getBaseElementTypeUnsafe()->getAsRecordDecl();
  if (record == nullptr) return type->getBaseElementTypeUnsafe()->isPointerType();
  return llvm::any_of(record->fields(), [](const FieldDecl* field) { return holds_pointer(field->getType()); });
}

// Whether the call could keep an address that it is given.
bool may_keep_address(const Stmt* user) {
  const auto* call = dyn_cast_or_null<CallExpr>(user);
  return call == nullptr || holds_pointer(call->getType()) || llvm::any_of(call->arguments(), [](const Expr* argument) {
           return holds_pointer(argument->getType()->isPointerType() ? argument->getType()->getPointeeType()
                                                                     : argument->getType());
         });
}

enum class Use : std::uint8_t { read, write, escape };

Use use_at(const Program& program, const Stmt* reference) {
  const auto* part = cast<Expr>(reference);
  const Stmt* user = user_of(program, part);
  while (!part->getType()->isPointerType() && base_of(user) != nullptr &&
         base_of(user)->IgnoreParenImpCasts() == part) {
    part = cast<Expr>(user);
    user = user_of(program, part);
  }
  if (part->getType()->isArrayType()) return may_keep_address(user) ? Use::escape : Use::write;
  if (takes_address(user)) return may_keep_address(user_of(program, cast<Expr>(user))) ? Use::escape : Use::write;
  const bool writes =
      changed_by(user) != nullptr && (isa<UnaryOperator>(user) || changed_by(user)->IgnoreParens() == part);
  return writes ? Use::write : Use::read;
}

struct Captures {
  llvm::MapVector<const VarDecl*, bool> is_written;
  bool continues = false;
};

// Nothing if the block cannot stand alone.
std::optional<Captures> captures_of(const UserSource& source, const CompoundStmt* block) {
  const Program& program = source.program;
  const llvm::SmallPtrSet<const Stmt*, 32> inside(program.within(block).begin(), program.within(block).end());
  Captures captures;
  for (const Stmt* node : program.within(block)) {
    if (isa<ReturnStmt, UnaryExprOrTypeTraitExpr, PredefinedExpr>(node)) return std::nullopt;
    if (isa<BreakStmt, SwitchCase>(node) && !inside.contains(source.break_target(node))) return std::nullopt;
    if (isa<ContinueStmt>(node) && !inside.contains(program.around(node, is_loop))) {
      if (!is_loop(program.parent(block))) return std::nullopt;
      captures.continues = true;
    }
    const VarDecl* variable = variable_named(node);
    if (variable != nullptr && variable->isLocalVarDeclOrParm() && !inside.contains(program.declaration_of(variable)))
      captures.is_written[variable] |= use_at(program, node) != Use::read;
  }
  // A type that is declared in the function, or one of its enumerators, could name something else outside it.
  const Stmt* body = program.function_of(block)->getBody();
  if (source.declares_type(body)) return std::nullopt;
  // A variable that is also reachable through a pointer cannot be copied, since the copy and the original could
  // diverge.
  for (const auto& [variable, is_written] : captures.is_written) {
    const QualType type = variable->getType();
    const auto is_unsafe = [&](const Stmt* use) {
      if (type->isArrayType()) return isa<UnaryOperator>(user_of(program, cast<Expr>(use)));
      return use_at(program, use) == Use::escape || type.isVolatileQualified() ||
             type.getAddressSpace() == LangAS::opencl_local;
    };
    const auto& uses = program.references(variable);
    if (source.remembered(variable, [&] { return llvm::any_of(uses, is_unsafe); }) ||
        source.configuration.has_macro_for_type(variable))
      return std::nullopt;
  }
  return captures;
}

// To pass an unset value is undefined, even if the function never uses it, and optimisers rely on that. A case label
// may jump past an initialiser.
bool may_be_unset(const Program& program, const VarDecl* variable) {
  return variable->isLocalVarDecl() &&
         (!variable->hasInit() ||
          isa_and_nonnull<SwitchStmt>(program.parent(program.parent(program.declaration_of(variable)))));
}

}  // namespace

SourceEdits extract_block(const UserSource& source, const CompoundStmt* block) {
  constexpr std::size_t min_nodes_in_loop = 10, min_nodes = 40;
  const Program& program = source.program;
  const Stmt* owner = program.parent(block);
  const FunctionDecl* function = program.function_of(block);
  if (owner == nullptr || isa<SwitchStmt>(owner) || !source.span(block->getLBracLoc()).valid() ||
      program.within(block).size() < (is_loop(owner) ? min_nodes_in_loop : min_nodes))
    return {};
  const Span bytes = source.span(block);
  const auto captures = source[bytes].starts_with('{') ? captures_of(source, block) : std::nullopt;
  if (!captures || !source.is_plain(function->getBody())) return {};

  std::vector<std::string> parameters, arguments;
  std::string copy_in, copy_out;
  for (const auto& [variable, is_written] : captures->is_written) {
    const QualType type = variable->getType();
    const std::string name = variable->getNameAsString(), address = source.unused_name({name + "_ptr"});
    const bool is_by_address = (is_written || may_be_unset(program, variable)) && !type->isArrayType();
    arguments.push_back(is_by_address ? '&' + name : name);
    parameters.push_back(
        is_by_address
            ? source.declaration(program.tree().getPointerType(type), address)
            : source.declaration(type->isArrayType() ? program.tree().getArrayDecayedType(type) : type, name));
    if (!is_by_address) continue;
    copy_in += fmt::format("  {} = *{};\n", source.declaration(type, name), address);
    if (is_written) copy_out += fmt::format("  *{} = {};\n", address, name);
  }
  if (parameters.empty()) parameters = {"void"};

  const auto number =
      llvm::count_if(program.within(function->getBody()).take_until([&](const Stmt* node) { return node == block; }),
                     llvm::IsaPred<CompoundStmt>);
  const std::string name = source.unused_name({fmt::format("{}_part{}", function->getNameAsString(), number)});
  std::string body = captures->continues ? "do " + source[bytes] + " while (0);" : source[bytes];
  std::erase(body, '\r');
  const std::string call = fmt::format("{}({});", name, fmt::join(arguments, ", "));
  return SourceEdits(source)
      .insert(source.lines_of(function).begin,
              fmt::format("__attribute__((noinline)) static void {}({}) {{\n{}  {}\n{}}}\n\n", name,
                          fmt::join(parameters, ", "), copy_in, body, copy_out))
      .replace({bytes.begin + 1, bytes.end - 1}, source.line_around(bytes.begin).holds(bytes)
                                                     ? ' ' + call + ' '
                                                     : '\n' + source.indent_at(bytes.begin) + "  " + call);
}

}  // namespace clshrink::passes
