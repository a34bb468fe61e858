#include "passes/profile/estimate.h"

#include <clang/AST/Attr.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/AST/ExprCXX.h>

#include <set>
#include <tuple>

#include "passes/analysis/compile_cost.h"
#include "passes/ast/function_parts.h"
#include "passes/ast/places.h"
#include "passes/profile/constants.h"

namespace clshrink::passes {

using namespace clang;

namespace {

using Part = CodeMap::Part;

// A loop with no hint counts as unrolled if it then has at most this many instructions. Compilers differ widely.
constexpr double max_unrolled_unasked = 4000;
// An initialiser is evaluated and not compiled. One step of that, or one element of a table, costs this much less than
// an instruction.
constexpr double steps_for_an_instruction = 1000;
// Smaller tables cost nothing worth a build.
constexpr double least_elements = 20'000;

// Every function and variable that is no template, and every instance.
void add_definitions(const Program& program, const Decl* node, std::vector<const Decl*>& found) {
  const auto add_all = [&](const auto& nodes) {
    for (const Decl* each : nodes) add_definitions(program, each, found);
  };
  if (const auto* functions = dyn_cast<FunctionTemplateDecl>(node)) return add_all(functions->specializations());
  if (const auto* classes = dyn_cast<ClassTemplateDecl>(node)) return add_all(classes->specializations());
  if (const auto* variables = dyn_cast<VarTemplateDecl>(node)) return add_all(variables->specializations());
  if (node->isTemplated() || (!isa<TranslationUnitDecl>(node) && !program.is_written(node))) return;
  if (isa<FunctionDecl, VarDecl>(node)) return found.push_back(node);
  if (const auto* scope = dyn_cast<DeclContext>(node)) add_all(scope->noload_decls());
}

// The trips that a hint asks to have unrolled, of a loop with `trips`, or with an unknown number.
std::optional<double> hinted_copies(const AttributedStmt* attributed, std::optional<double> trips,
                                    Constants& constants) {
  if (attributed == nullptr) return std::nullopt;
  const auto by_factor = [&](double factor) {
    return factor == 0 ? trips.value_or(1) : std::min(factor, trips.value_or(factor));
  };
  for (const Attr* attribute : attributed->getAttrs()) {
    if (const auto* hint = dyn_cast<OpenCLUnrollHintAttr>(attribute)) return by_factor(hint->getUnrollHint());
    const auto* hint = dyn_cast<LoopHintAttr>(attribute);
    if (hint == nullptr ||
        (hint->getOption() != LoopHintAttr::Unroll && hint->getOption() != LoopHintAttr::UnrollCount))
      continue;
    if (hint->getState() == LoopHintAttr::Disable) return 1;
    return by_factor(static_cast<double>(constants.value_of(hint->getValue()).value_or(0)));
  }
  return std::nullopt;
}

double size_of(const Part& part, const std::vector<Part>& parts) {
  constexpr double largest = 1e18;
  double size = 0;
  for (const auto& [offset, instructions] : part.own) size += instructions;
  for (const CodeMap::Use& use : part.uses) size += use.copies * parts[use.part].size;
  return std::min(size, largest);
}

class Estimator {
 public:
  Estimator(const Program& program, const std::vector<Span>& left_out) : program_(program), left_out_(left_out) {}

  Estimate run() {
    std::vector<const Decl*> definitions;
    add_definitions(program_, program_.tree().getTranslationUnitDecl(), definitions);
    std::vector<const FunctionDecl*> kernels;
    for (const Decl* node : definitions) {
      const FunctionDecl* function = isa<FunctionDecl>(node) ? cast<FunctionDecl>(node)->getDefinition() : nullptr;
      if (function == nullptr || !function->doesThisDeclarationHaveABody() || function->getBody() == nullptr) continue;
      if (function->isInvalidDecl()) refused_definitions_[function->getQualifiedNameAsString()] = function;
      if (is_kernel(function) && !llvm::is_contained(kernels, function)) kernels.push_back(function);
    }
    if (kernels.empty()) kernels = entry_points(program_);
    for (const FunctionDecl* kernel : kernels)
      if (!kernel->isTemplated() && runs_on_device(kernel)) add_kernel(kernel);
    for (const Decl* node : definitions)
      if (const auto* variable = dyn_cast<VarDecl>(node)) add_variable(variable);
    return std::move(found_);
  }

 private:
  // One function's body, or one initialiser, while it is walked.
  struct Body {
    const FunctionDecl* function;
    Constants constants;
    bool is_evaluated = false;          // by the compiler's front end, so every trip of a loop counts
    std::set<std::size_t> out_of_line;  // the parts that it reaches, and that are built only once
  };

  struct Callee {
    std::size_t part = 0;
    bool depends_on_arguments = false;
    std::set<std::size_t> out_of_line;
  };
  using Arguments = std::vector<std::optional<std::int64_t>>;

  std::size_t add_part(Part part, Estimate::Node node) {
    part.size = size_of(part, parts());
    parts().push_back(std::move(part));
    found_.nodes.push_back(node);
    return parts().size() - 1;
  }
  std::vector<Part>& parts() { return found_.map.parts; }

  void add_kernel(const FunctionDecl* kernel) {
    Body body{kernel, Constants(program_.tree())};
    Part part = walk_function(body);
    for (const std::size_t function : body.out_of_line)
      part.uses.push_back({function, offset_of(program_, kernel->getLocation())});
    found_.map.kernels.push_back(add_part(std::move(part), {kernel}));
  }

  void add_variable(const VarDecl* variable) {
    if (!variables_.insert(variable).second || variable->getInit() == nullptr || !program_.is_written(variable)) return;
    const Index offset = offset_of(program_, variable->getLocation());
    Body body{nullptr, Constants(program_.tree()), true};
    Part part;
    // Any other call is made when the host's program starts.
    if (variable->isConstexpr() || variable->hasAttr<CUDADeviceAttr>() || variable->hasAttr<CUDAConstantAttr>())
      walk(variable->getInit(), part, body, offset);
    const auto* array = program_.tree().getAsConstantArrayType(variable->getType());
    const double elements =
        array != nullptr ? static_cast<double>(program_.tree().getConstantArrayElementCount(array)) : 0;
    if (part.uses.empty() && elements < least_elements) return;
    part.own[offset] += elements / steps_for_an_instruction;
    found_.map.variables.push_back(add_part(std::move(part), {.variable = variable}));
  }

  Part walk_function(Body& body) {
    Part part;
    const Index head = offset_of(program_, body.function->getLocation());
    if (const auto* constructor = dyn_cast<CXXConstructorDecl>(body.function))
      for (const CXXCtorInitializer* member : constructor->inits()) walk(member->getInit(), part, body, head);
    walk(body.function->getBody(), part, body, head);
    return part;
  }

  void walk(const Stmt* node, Part& part, Body& body, Index statement) {
    if (node == nullptr || isa<UnaryExprOrTypeTraitExpr, PseudoObjectExpr, LambdaExpr, CUDAKernelCallExpr>(node))
      return;
    if (!left_out_.empty() && std::ranges::binary_search(left_out_, program_.span(node->getSourceRange()))) return;
    const auto* attributed = dyn_cast<AttributedStmt>(node);
    if (is_loop(skip_implicit(node))) return walk_loop(skip_implicit(node), attributed, part, body);
    if (const auto* branch = dyn_cast<IfStmt>(node)) {
      bool is_true = false;
      const Expr* test = branch->getCond();
      if (test != nullptr && !test->isValueDependent() && test->EvaluateAsBooleanCondition(is_true, program_.tree()))
        return walk(is_true ? branch->getThen() : branch->getElse(), part, body, statement);
    }
    if (const VarDecl* variable = first_variable(node);
        variable != nullptr && !body.is_evaluated && (variable->isConstexpr() || !variable->hasLocalStorage()))
      return add_variable(variable);
    if (!add_call(node, part, body, statement)) {
      if (const double own = instructions_of(node); own > 0)
        part.own[statement] += body.is_evaluated ? own / steps_for_an_instruction : own;
    }
    for (const Stmt* child : node->children()) {
      const bool is_statement =
          child != nullptr && !isa<Expr>(node) && !isa<DeclStmt, ReturnStmt>(node) && child->getBeginLoc().isValid();
      walk(child, part, body, is_statement ? offset_of(program_, child->getBeginLoc()) : statement);
    }
  }

  void walk_loop(const Stmt* loop, const AttributedStmt* hints, Part& part, Body& body) {
    const Index offset = offset_of(program_, loop->getBeginLoc());
    const std::optional<double> trips = isa<ForStmt>(loop) ? body.constants.enter(cast<ForStmt>(loop)) : std::nullopt;
    Part trip;
    for (const Stmt* child : loop->children()) walk(child, trip, body, offset);
    const std::size_t index = add_part(std::move(trip), {body.function, loop});
    const bool is_unrolled = body.is_evaluated || trips.value_or(1) * parts()[index].size <= max_unrolled_unasked;
    const std::optional<double> hinted = body.is_evaluated ? std::nullopt : hinted_copies(hints, trips, body.constants);
    part.uses.push_back({index, offset, std::max(1.0, hinted.value_or(is_unrolled ? trips.value_or(1) : 1))});
  }

  // Clang may refuse a definition that the real compiler takes, as one that lacks its declaration's __device__.
  const FunctionDecl* definition_of(const NamedDecl* named) const {
    const FunctionDecl* function = named != nullptr ? named->getUnderlyingDecl()->getAsFunction() : nullptr;
    if (function == nullptr || function->isTemplated()) return nullptr;
    if (function->hasBody()) return function->getDefinition();
    return refused_definitions_.empty() ? nullptr : refused_definitions_.lookup(function->getQualifiedNameAsString());
  }

  // Of a call that Clang has refused, only the name of the function is left.
  static const NamedDecl* function_named_by(const Stmt* node) {
    if (isa<CallExpr>(node)) return callee_of(node);
    if (const auto* construction = dyn_cast<CXXConstructExpr>(node)) return construction->getConstructor();
    const auto* refused = dyn_cast<RecoveryExpr>(node);
    const Expr* name =
        refused != nullptr && !refused->subExpressions().empty() ? refused->subExpressions().front() : nullptr;
    if (const auto* overloads = dyn_cast_or_null<OverloadExpr>(name))
      return overloads->getNumDecls() > 0 ? *overloads->decls_begin() : nullptr;
    if (const auto* member = dyn_cast_or_null<MemberExpr>(name)) return member->getMemberDecl();
    return isa_and_nonnull<DeclRefExpr>(name) ? cast<DeclRefExpr>(name)->getDecl() : nullptr;
  }

  // False if the node calls nothing whose code we have.
  bool add_call(const Stmt* node, Part& part, Body& body, Index statement) {
    const FunctionDecl* function = definition_of(function_named_by(node));
    // A template of the toolkit's may call the user's code.
    if (function == nullptr || (!program_.is_written(function) && !function->isTemplateInstantiation())) return false;
    if (llvm::is_contained(callers_, function)) return false;
    const bool is_inlined = body.is_evaluated || !function->hasAttr<NoInlineAttr>();
    const Callee* callee = &callee_for(function, {}, body.is_evaluated);
    if (const auto* call = dyn_cast<CallExpr>(node); call != nullptr && is_inlined && callee->depends_on_arguments) {
      Arguments arguments;
      for (const Expr* argument : arguments_of(call)) arguments.push_back(body.constants.value_of(argument));
      callee = &callee_for(function, arguments, body.is_evaluated);
    }
    body.out_of_line.insert(callee->out_of_line.begin(), callee->out_of_line.end());
    if (!is_inlined) {
      if (program_.is_written(function)) body.out_of_line.insert(callee->part);
      return false;
    }
    add_use(callee->part, 1, part, statement);
    return true;
  }

  // The user has no place in a header of the toolkit's, so its code counts as the caller's own.
  void add_use(std::size_t used, double copies, Part& part, Index statement) {
    if (!program_.is_written(found_.nodes[used].function)) {
      for (const auto& [offset, instructions] : parts()[used].own) part.own[statement] += copies * instructions;
      for (const CodeMap::Use& inner : parts()[used].uses) add_use(inner.part, copies * inner.copies, part, statement);
    } else if (!part.uses.empty() && part.uses.back().part == used && part.uses.back().offset == statement) {
      part.uses.back().copies += copies;
    } else {
      part.uses.push_back({used, statement, copies});
    }
  }

  // A function whose loops depend on its arguments is a part for each set of constants that it is called with.
  const Callee& callee_for(const FunctionDecl* function, Arguments arguments, bool is_evaluated) {
    constexpr std::size_t max_sets = 32;
    auto& known = callees_[{function, is_evaluated}];
    if (known.size() == max_sets && !known.contains(arguments)) arguments.clear();
    if (known.contains(arguments)) return known[arguments];
    Body body{function, Constants(program_.tree()), is_evaluated};
    for (const auto& [parameter, value] : llvm::zip(function->parameters(), arguments))
      body.constants.set(parameter, value);
    callers_.push_back(function);
    Part part = walk_function(body);
    callers_.pop_back();
    return known[arguments] = {add_part(std::move(part), {function}), body.constants.has_read_parameter,
                               std::move(body.out_of_line)};
  }

  const Program& program_;
  const std::vector<Span>& left_out_;
  Estimate found_;
  llvm::StringMap<const FunctionDecl*> refused_definitions_;
  std::map<std::pair<const FunctionDecl*, bool>, std::map<Arguments, Callee>> callees_;
  std::vector<const FunctionDecl*> callers_;  // of the body that is being walked; a recursive call stays a call
  std::set<const VarDecl*> variables_;
};

}  // namespace

Estimate estimate_code(const Program& program, const std::vector<Span>& left_out) {
  return Estimator(program, left_out).run();
}

const FunctionDecl* pattern_of(const FunctionDecl* definition) {
  const FunctionDecl* pattern = definition->getTemplateInstantiationPattern();
  return pattern != nullptr && pattern->doesThisDeclarationHaveABody() ? pattern : definition;
}

}  // namespace clshrink::passes
