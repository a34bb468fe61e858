#include <array>

#include <numeric>
#include "passes/analysis/bounds.h"
#include "passes/analysis/dead_code.h"
#include "passes/analysis/optimised_away.h"
#include "passes/ast/parse.h"
#include "passes/ast/rewrite.h"
#include "passes/language/language.h"
#include "passes/passes.h"
#include "passes/profile/work.h"

namespace clshrink::passes {
namespace {

struct Pass {
  const char* name;
  Granularity granularity;
  void (*offer)(const Program&, Changes&);
  PassRole role = PassRole::ordinary;
};

template <auto offer>
void if_unparsed(const Program& program, Changes& changes) {
  if (!program.parsed_cleanly()) offer(program, changes);
}

template <auto offer>
void if_cpp(const Program& program, Changes& changes) {
  if (program.is_cpp()) offer(program, changes);
}

// The search orders changes by their prospects. This order only breaks ties.
constexpr std::array table{
    Pass{"built-ins", Granularity::declarations, keep_built_ins},
    Pass{"declarations", Granularity::declarations, remove_unused_declarations, PassRole::removes_unused},
    Pass{"kernels", Granularity::declarations, remove_kernels},
    Pass{"functions", Granularity::declarations, remove_functions},
    Pass{"bodies", Granularity::declarations, empty_bodies},
    Pass{"directives", Granularity::declarations, remove_directives},
    Pass{"includes", Granularity::declarations, remove_includes},
    Pass{"lines", Granularity::declarations, if_unparsed<remove_lines>, PassRole::deletes_text},
    Pass{"namespaces", Granularity::declarations, unwrap_namespaces},
    Pass{"members", Granularity::declarations, if_cpp<remove_members>},
    Pass{"definitions", Granularity::declarations, if_cpp<remove_definitions>},
    Pass{"instance", Granularity::declarations, if_cpp<start_from_instance>},
    Pass{"resolve-types", Granularity::statements, if_cpp<resolve_types>},
    Pass{"resolve-constants", Granularity::statements, if_cpp<resolve_constants>, PassRole::folds_constants},
    Pass{"unused", Granularity::statements, remove_unused_code},
    Pass{"new-kernel", Granularity::statements, make_kernels},
    Pass{"statements", Granularity::statements, remove_statements},
    Pass{"branches", Granularity::statements, keep_one_branch},
    Pass{"loops", Granularity::statements, unwrap_loops},
    Pass{"parameters", Granularity::statements, make_parameters},
    Pass{"initialisers", Granularity::statements, cut_initialisers},
    Pass{"isolate", Granularity::expressions, isolate},
    Pass{"early-store", Granularity::expressions, store_early},
    Pass{"volatile-store", Granularity::expressions, store_in_volatile},
    Pass{"effects", Granularity::expressions, keep_effects},
    Pass{"variables", Granularity::expressions, replace_variables},
    Pass{"operands", Granularity::expressions, keep_operands},
    Pass{"values", Granularity::expressions, replace_by_values},
    Pass{"results", Granularity::expressions, change_results},
    Pass{"inline-call", Granularity::expressions, inline_functions},
    Pass{"inline-variable", Granularity::expressions, inline_variables},
    Pass{"inline-type", Granularity::expressions, inline_types},
    Pass{"scalars", Granularity::expressions, make_scalars},
    Pass{"split", Granularity::expressions, split_aggregates},
    Pass{"merge-arrays", Granularity::expressions, merge_arrays},
    Pass{"blocks", Granularity::expressions, unwrap_blocks},
    Pass{"notation", Granularity::expressions, simplify_notation},
    Pass{"qualifiers", Granularity::expressions, remove_qualifiers},
    Pass{"plain-function", Granularity::expressions, make_plain_function, PassRole::makes_plain_function},
    Pass{"constants", Granularity::expressions, fold_constants, PassRole::folds_constants},
    Pass{"counts", Granularity::expressions, lower_counts, PassRole::lowers_count},
    Pass{"numbers", Granularity::expressions, shorten_numbers, PassRole::folds_constants},
    Pass{"templates", Granularity::expressions, instantiate_templates},
    Pass{"classes", Granularity::expressions, simplify_classes},
    Pass{"nested-classes", Granularity::expressions, if_cpp<lift_nested_classes>},
    Pass{"outer-definitions", Granularity::expressions, move_definitions_into_classes},
    Pass{"lambdas", Granularity::expressions, unwrap_lambdas},
    Pass{"replace-types", Granularity::expressions, if_cpp<replace_types>},
    Pass{"objects", Granularity::expressions, if_cpp<replace_objects>},
    Pass{"specifiers", Granularity::expressions, if_cpp<remove_specifiers>},
    Pass{"tokens", Granularity::expressions, if_unparsed<remove_tokens>, PassRole::deletes_text},
    Pass{"lists", Granularity::tokens, if_cpp<shorten_lists>, PassRole::deletes_text},
    Pass{"printed-lines", Granularity::tokens, remove_printed_lines, PassRole::deletes_text},
    Pass{"last-tokens", Granularity::tokens, remove_tokens, PassRole::deletes_text},
};

// Code inside a macro has no span, and a place that is reckoned from one lies far outside the kernel.
bool lies_within(const Change& change, Span kernel) {
  const auto is_placed = [&](const Edit& edit) {
    return kernel.holds(edit.span) && llvm::all_of(edit.pieces, [&](const Insertion& piece) {
             return !piece.copy.valid() || kernel.holds(piece.copy);
           });
  };
  return llvm::all_of(change.edits, is_placed) &&
         llvm::all_of(change.needs, [&](Index token) { return token < kernel.end; });
}

// In a chain of else-ifs or of terms, each change spans all the rest, which would make the search's work grow with the
// square of the length. So the longer a change is, the fewer like it are kept.
void thin_out(std::vector<Change>& changes, Index kernel_tokens) {
  const auto span_of = [](const Change& change) {
    return std::transform_reduce(change.edits.begin(), change.edits.end(), 0.0, std::plus(),
                                 [](const Edit& edit) { return edit.span.size(); });
  };
  const double budget = 50.0 * kernel_tokens, share = budget / static_cast<double>(changes.size());
  if (std::transform_reduce(changes.begin(), changes.end(), 0.0, std::plus(), span_of) <= budget) return;
  double credit = 0;
  llvm::erase_if(changes, [&](const Change& change) {
    credit += std::min(1.0, share / span_of(change));
    return credit < 1 || (--credit, false);
  });
}

Analysis analyse(const Program& program, const Analyse& request) {
  Analysis analysis;
  for (const Pass& pass : table) {
    if (pass.granularity > request.granularity || request.skipped_passes.contains(pass.name)) continue;
    std::vector<Change> offered;
    Changes changes(pass.name, offered);
    pass.offer(program, changes);
    for (Change& change : offered) {
      change.role = pass.role;
      change.may_be_invalid = program.is_cpp() && pass.role != PassRole::removes_unused;
      if (request.dialect) translate(change.edits, language_for(request.dialect->options.extension));
    }
    llvm::erase_if(offered, [&](const Change& change) { return !lies_within(change, {0, program.tokens().size()}); });
    if (request.granularity != Granularity::tokens && pass.granularity != Granularity::declarations)
      thin_out(offered, program.tokens().size());
    std::ranges::move(offered, std::back_inserter(analysis.changes));
  }
  analysis.removable = dependent_declarations(program);
  if (request.granularity > Granularity::declarations) llvm::append_range(analysis.removable, dependent_code(program));
  if (request.dialect && request.dialect->options.is_costly) analysis.work = estimate_work(program);
  analysis.optimised_away = optimised_away(program);
  need_named_types(program, analysis.changes);
  mark_enlarging(program, analysis.changes);
  return analysis;
}

}  // namespace

Analysis analyse(const Analyse& request) {
  if (!request.dialect) return analyse(Program(request.kernel, nullptr), request);
  Analysis analysis;
  parse(request.kernel.text, *request.dialect,
        [&](clang::ASTContext& tree) { analysis = analyse(Program(request.kernel, &tree), request); });
  return analysis;
}

std::vector<std::string> list_passes(const ListPasses& /*request*/) {
  std::vector<std::string> names;
  for (const Pass& pass : table) names.emplace_back(pass.name);
  return names;
}

}  // namespace clshrink::passes
