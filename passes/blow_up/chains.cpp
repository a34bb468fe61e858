// T f(T a, T b, int *w, int n) {...}  ->  the same f, and
//   typedef struct { T a; T b; int w[16]; int n; } State;
//   kernel void chain(global State *states, global int *flags) {
//     State s = states[get_global_id(0)];
//     REPEAT { if (*flags++) { T result = f(s.a, s.b, s.w, s.n); s.b = s.a; s.a = result; s.n += 1; } }
//     states[get_global_id(0)] = s;
//   }
// Real code is such a flow of values, mostly with branches, and different in each work-item. Copies that are
// independent, or that pass their values through memory, give a compiler other work.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "passes/ast/expression_uses.h"
#include "passes/ast/parse.h"
#include "passes/blow_up/dependencies.h"
#include "passes/profile/work.h"

namespace clshrink::passes {

using namespace clang;

namespace {

// What the user's code passes to functions.
class Arguments {
 public:
  explicit Arguments(const Program& program) : tree_(program.tree()) {
    for (const auto& [caller, calls] : program.instances().functions)
      for (const CallExpr* call : calls)
        if (const FunctionDecl* callee = call->getDirectCallee(); callee != nullptr && callee->isDefined())
          calls_[callee->getDefinition()].push_back(call);
  }

  // Its value in the first call, if every call gives it a constant. Loops may depend on that.
  std::optional<std::int64_t> constant_for(const ParmVarDecl* parameter) const {
    std::optional<std::int64_t> first;
    for (const Expr* argument : given_for(parameter)) {
      Expr::EvalResult value;
      if (argument->isValueDependent() || !argument->EvaluateAsInt(value, tree_)) return std::nullopt;
      if (!first) first = value.Val.getInt().tryExtValue();
    }
    return first;
  }

  // The length of the longest private array that a pointer may point into: 1 for a variable, and 0 for none.
  std::uint64_t length_for(const ParmVarDecl* parameter, int depth = 0) const {
    constexpr int max_depth = 8;
    std::uint64_t length = 0;
    for (const Expr* argument : given_for(parameter)) {
      const Expr* pointer = argument->IgnoreParenCasts();
      while (isa<BinaryOperator>(pointer)) pointer = cast<BinaryOperator>(pointer)->getLHS()->IgnoreParenCasts();
      const auto* array = tree_.getAsConstantArrayType(pointer->getType());
      if (array != nullptr || takes_address(pointer)) {
        if (is_private(pointer)) length = std::max(length, array != nullptr ? array->getZExtSize() : 1);
      } else if (const auto* outer = dyn_cast_or_null<ParmVarDecl>(variable_named(pointer));
                 outer && depth < max_depth) {
        length = std::max(length, length_for(outer, depth + 1));
      }
      if (length > 0 && depth > 0) break;
    }
    return length;
  }

 private:
  bool is_private(const Expr* pointer) const {
    if (tree_.getLangOpts().OpenCL) return true;  // the parameter's type has said so
    if (takes_address(pointer)) pointer = cast<UnaryOperator>(pointer)->getSubExpr()->IgnoreParenImpCasts();
    while (base_of(pointer) != nullptr) pointer = base_of(pointer)->IgnoreParenImpCasts();
    const VarDecl* variable = variable_named(pointer);
    return variable != nullptr && variable->hasLocalStorage() && !variable->getType()->isPointerType();
  }

  std::vector<const Expr*> given_for(const ParmVarDecl* parameter) const {
    std::vector<const Expr*> arguments;
    for (const CallExpr* call : calls_.lookup(dyn_cast<FunctionDecl>(parameter->getDeclContext())))
      if (parameter->getFunctionScopeIndex() < call->getNumArgs())
        arguments.push_back(call->getArg(parameter->getFunctionScopeIndex()));
    return arguments;
  }

  const ASTContext& tree_;
  llvm::DenseMap<const FunctionDecl*, std::vector<const CallExpr*>> calls_;
};

class ChainWriter {
 public:
  ChainWriter(const Program& program, const Arguments& given, const FunctionDecl* function)
      : program_(program), function_(function), result_(function->getReturnType().getNonReferenceType()) {
    for (const ParmVarDecl* parameter : function->parameters()) add(parameter, given);
  }

  // Empty if some type has no name.
  std::string text(bool is_uniform) {
    const std::optional<std::string> template_arguments = spell_template_arguments(function_);
    const std::string call = fmt::format("{}{} ( {} )", spell_in_full(function_), template_arguments.value_or(""),
                                         fmt::join(arguments_, " , "));
    const std::string link = link_for(call), type = unused("State"), states = own("states"), flags = own("flags");
    if (!is_possible_ || !template_arguments) return "";
    if (!is_uniform) parameters_.push_back("global int * " + flags);
    const std::string repeated = fmt::format("{} {{ {} }}", repeat_marker,
                                             is_uniform ? link : fmt::format("if ( * {} ++ ) {{ {} }}", flags, link));
    const auto kernel = [&](const std::string& body) {
      return fmt::format("kernel void {} ( {} ) {{ {} }}", unused("chain"), fmt::join(parameters_, " , "), body);
    };
    if (members_.empty()) return kernel(repeated);
    parameters_.insert(parameters_.begin(), fmt::format("global {} * {}", type, states));
    const std::string own_state = fmt::format(
        "{} += {} ;", states, program_.tree().getLangOpts().OpenCL ? "get_global_id ( 0 )" : "threadIdx . x");
    return fmt::format("typedef struct {{ {} }} {} ; ", fmt::join(members_, " "), type) +
           kernel(fmt::format("{1} {2} {3} = * {0} ; {4} * {0} = {3} ;", states, is_uniform ? "" : own_state, type,
                              state_, repeated));
  }

 private:
  std::string unused(std::string name) const {
    while (!program_.mentions(name).empty()) name += '_';
    return name;
  }

  // For a variable of the new kernel function, which may hide any name but these.
  std::string own(std::string name) const {
    const auto is_named = [&](const NamedDecl* named) { return named->getNameAsString() == name; };
    while (is_named(function_) || llvm::any_of(function_->parameters(), is_named)) name += '_';
    return name;
  }

  std::string spelling_of(QualType type) {
    const std::string text =
        program_.tree().getLangOpts().OpenCL ? spell(type) : spell_in_full(program_.tree(), type.getUnqualifiedType());
    is_possible_ &= !text.empty();
    return text;
  }

  std::string add_member(QualType type, const std::string& name, std::uint64_t length = 1) {
    members_.push_back(
        fmt::format("{} {} {};", spelling_of(type), name, length > 1 ? fmt::format("[ {} ] ", length) : ""));
    return state_ + " . " + name;
  }

  void add(const ParmVarDecl* parameter, const Arguments& given) {
    const QualType type = parameter->getType().getNonReferenceType(), target = type->getPointeeType();
    const std::string name =
        parameter->getName().empty() ? fmt::format("unnamed{}", arguments_.size()) : parameter->getNameAsString();
    const bool is_private =
        !target.isNull() && (may_be_private(target) || target.getAddressSpace() == LangAS::opencl_generic);
    const std::uint64_t length = is_private ? given.length_for(parameter) : 0;
    if (const auto constant = type->isEnumeralType() ? std::nullopt : given.constant_for(parameter)) {
      arguments_.push_back(std::to_string(*constant));
    } else if (length > 0) {
      arguments_.push_back((length > 1 ? "" : "& ") + add_member(target, name, length));
    } else if (is_number(type) || type->isRecordType()) {
      arguments_.push_back(add_member(type, name));
      values_.emplace_back(type, arguments_.back());
    } else {
      parameters_.push_back(spelling_of(type) + ' ' + name);
      arguments_.push_back(name);
      if (!target.isNull() && !target->isIncompleteType()) pointers_.push_back(name);
    }
  }

  // The call, and what makes the next one depend on it. An argument that stayed the same would let the compiler share
  // code between the calls.
  std::string link_for(const std::string& call) {
    const std::string result = own("result");
    const bool has_result = !result_->isVoidType(), is_scalar = result_->isArithmeticType();
    std::string updates, last = result;
    bool is_used = false;
    for (const auto& [type, member] : values_) {
      if (has_result && !is_scalar && same_type(type, result_)) {
        updates.insert(0, fmt::format("{} = {} ; ", member, std::exchange(last, member)));
        is_used = true;
      } else if (is_number(type)) {
        const bool takes_it = is_scalar && (type->isArithmeticType() || type->hasFloatingRepresentation());
        updates += fmt::format("{} += {} ; ", member, takes_it ? result : "1");
        is_used |= takes_it;
      }
    }
    if (members_.empty())
      for (const std::string& pointer : pointers_) updates += pointer + " ++ ; ";
    if (!has_result) return call + " ; " + updates;
    if (is_used) return fmt::format("{} {} = {} ; {}", spelling_of(result_), result, call, updates);
    return fmt::format("{} {} {} ; {}", add_member(result_, result), is_number(result_) ? "+=" : "=", call, updates);
  }

  const Program& program_;
  const FunctionDecl* function_;
  QualType result_;
  const std::string state_ = own("s");
  std::vector<std::string> members_, parameters_, arguments_, pointers_;
  std::vector<std::pair<QualType, std::string>> values_;  // the members that are passed as they are
  bool is_possible_ = true;
};

}  // namespace

std::vector<Chain> find_chains(const FindChains& request) {
  constexpr std::size_t max_chains = 40;
  // Any code is expensive if it is repeated often enough, but code that adds next to nothing is not the user's trouble.
  constexpr double least_share = 0.02;
  std::vector<Chain> chains;
  parse(request.kernel.text, request.dialect, [&](ASTContext& tree) {
    const Program program(request.kernel, &tree);
    Estimate estimate = estimate_code(program);
    const double whole = size_of(estimate.map);
    estimate.map.variables.clear();  // what they call is evaluated, and not compiled
    const std::vector<double> copies = copies_of(estimate.map);
    struct Carried {
      double instructions = 0;
      std::size_t part = 0;  // its last
    };
    llvm::MapVector<const FunctionDecl*, Carried> by_function;
    for (std::size_t part = 0; part < copies.size(); ++part) {
      const auto [function, loop, variable] = estimate.nodes[part];
      if (function == nullptr || loop != nullptr || is_kernel(function) || isa<CXXMethodDecl>(function) ||
          function->getIdentifier() == nullptr || !program.is_written(function) || !runs_on_device(function))
        continue;
      Carried& carried = by_function[pattern_of(function)];
      carried = {carried.instructions + copies[part] * estimate.map.parts[part].size,
                 copies[part] > 0 ? part : carried.part};
    }
    std::multimap<double, std::size_t, std::greater<>> by_share;
    for (const auto& [function, carried] : by_function) by_share.emplace(carried.instructions / whole, carried.part);
    const Dependencies dependencies(program);
    const Arguments arguments(program);
    for (const auto& [share, part] : by_share) {
      if (share < least_share || chains.size() == max_chains) break;
      const auto edits_for = [&](bool is_uniform) {
        const std::string caller = ChainWriter(program, arguments, estimate.nodes[part].function).text(is_uniform);
        const Rewrite rewrite = caller.empty() ? Rewrite::impossible() : dependencies.only({}, caller);
        Edits edits = rewrite.possible() ? rewrite.edits() : Edits();
        translate(edits, language_for(request.dialect.options.extension));
        return edits;
      };
      if (Edits edits = edits_for(false); !edits.empty())
        chains.push_back({std::move(edits), edits_for(true), estimate.map.parts[part].size});
    }
  });
  return chains;
}

}  // namespace clshrink::passes
