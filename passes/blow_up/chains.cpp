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
#include "passes/blow_up/arguments.h"
#include "passes/blow_up/dependencies.h"
#include "passes/profile/work.h"

namespace clshrink::passes {

using namespace clang;

namespace {

enum class Calls : std::uint8_t { under_branches, uniform, once };

class ChainWriter {
 public:
  ChainWriter(const Program& program, const Arguments& given, const FunctionDecl* function, Calls calls)
      : program_(program),
        function_(function),
        calls_(calls),
        result_(function->getReturnType().getNonReferenceType()) {
    if (const auto* method = dyn_cast<CXXMethodDecl>(function); method != nullptr && method->isInstance())
      add_object(method);
    for (const ParmVarDecl* parameter : function->parameters()) add(parameter, given);
  }

  // Empty if some type has no name.
  Insertions text() {
    const std::optional<std::string> template_arguments = spell_template_arguments(function_);
    const std::string call =
        fmt::format("{}{} ( {} )", callee_, template_arguments.value_or(""), fmt::join(arguments_, " , "));
    const std::string link = link_for(call), type = unused("State"), states = own("states"), flags = own("flags");
    if (!is_possible_ || !template_arguments) return {};
    std::string repeated = link;
    if (calls_ == Calls::under_branches) {
      parameters_.push_back("global int * " + flags);
      repeated = fmt::format("if ( * {} ++ ) {{ {} }}", flags, link);
    }
    if (calls_ != Calls::once) repeated = fmt::format("{} {{ {} }}", repeat_marker, repeated);
    const auto kernel = [&](const std::string& body) {
      return fmt::format("kernel void {} ( {} ) {{ {} }}", unused("chain"), fmt::join(parameters_, " , "), body);
    };
    if (members_.empty()) return {new_tokens(kernel(repeated))};
    parameters_.insert(parameters_.begin(), fmt::format("global {} * {}", type, states));
    const std::string own_state = fmt::format(
        "{} += {} ;", states, program_.tree().getLangOpts().OpenCL ? "get_global_id ( 0 )" : "threadIdx . x");
    const std::string body = fmt::format("{1} {2} {3} = * {0} ; {4} * {0} = {3} ;", states,
                                         calls_ == Calls::uniform ? "" : own_state, type, state_, repeated);
    members_.insert(members_.begin(), new_tokens("typedef struct {"));
    members_.push_back(new_tokens(fmt::format("}} {} ; {}", type, kernel(body))));
    return members_;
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

  std::string add_member(QualType type, const std::string& name, Length length = {1}) {
    members_.push_back(new_tokens(spelling_of(type) + ' ' + name));
    if (length.value > 1) {
      // A single call grows with the user's sizes, so its arrays must follow them.
      is_possible_ &= calls_ != Calls::once || length.spelling.size() > 0;
      const Insertion size =
          calls_ == Calls::once ? copy_of(length.spelling) : new_tokens(std::to_string(length.value));
      members_.insert(members_.end(), {new_tokens("["), size, new_tokens("]")});
    }
    members_.push_back(new_tokens(";"));
    return state_ + " . " + name;
  }

  void add_object(const CXXMethodDecl* method) {
    const QualType type = program_.tree().getRecordType(method->getParent());
    values_.emplace_back(type, add_member(type, own("object")));
    callee_.replace(0, callee_.rfind("::") + 2, values_.back().second + " .");
  }

  void add(const ParmVarDecl* parameter, const Arguments& given) {
    const QualType type = parameter->getType().getNonReferenceType(), target = type->getPointeeType();
    const std::string name =
        parameter->getName().empty() ? fmt::format("unnamed{}", arguments_.size()) : parameter->getNameAsString();
    const bool is_private =
        !target.isNull() && (may_be_private(target) || target.getAddressSpace() == LangAS::opencl_generic);
    const Length length = is_private ? given.length_for(parameter) : Length();
    if (const auto constant = type->isEnumeralType() ? std::nullopt : given.constant_for(parameter)) {
      arguments_.push_back(std::to_string(*constant));
    } else if (length.value > 0) {
      arguments_.push_back((length.value > 1 ? "" : "& ") + add_member(target, name, length));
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
  Calls calls_;
  QualType result_;
  const std::string state_ = own("s");
  std::string callee_ = spell_in_full(function_);
  Insertions members_;
  std::vector<std::string> parameters_, arguments_, pointers_;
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
      if (function == nullptr || loop != nullptr || is_kernel(function) || !program.is_written(function) ||
          !runs_on_device(function) || (function->getIdentifier() == nullptr && !function->isOverloadedOperator()))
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
      const auto edits_for = [&](Calls calls) {
        const Insertions caller = ChainWriter(program, arguments, estimate.nodes[part].function, calls).text();
        const Rewrite rewrite = caller.empty() ? Rewrite::impossible() : dependencies.only({}, caller);
        Edits edits = rewrite.possible() ? rewrite.edits() : Edits();
        translate(edits, language_for(request.dialect.options.extension));
        return edits;
      };
      if (Edits edits = edits_for(Calls::under_branches); !edits.empty())
        chains.push_back(
            {std::move(edits), edits_for(Calls::uniform), edits_for(Calls::once), estimate.map.parts[part].size});
    }
  });
  return chains;
}

}  // namespace clshrink::passes
