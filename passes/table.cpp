#include <array>

#include "passes/analysis/bounds.h"
#include "passes/analysis/compile_cost.h"
#include "passes/analysis/dead_code.h"
#include "passes/analysis/optimised_away.h"
#include "passes/ast/parse.h"
#include "passes/ast/rewrite.h"
#include "passes/passes.h"

namespace clshrink::passes {
namespace {

struct Pass {
  const char* name;
  Grain grain;
  void (*offer)(const Program&, Changes&);
};

// The search orders changes by their prospects. This order only breaks ties.
constexpr std::array table{
    Pass{"built-ins", Grain::declarations, keep_built_ins},
    Pass{"declarations", Grain::declarations, remove_unused_declarations},
    Pass{"kernels", Grain::declarations, remove_kernels},
    Pass{"functions", Grain::declarations, remove_functions},
    Pass{"bodies", Grain::declarations, empty_bodies},
    Pass{"directives", Grain::declarations, remove_directives},
    Pass{"lines", Grain::declarations, remove_lines},
    Pass{"unused", Grain::statements, remove_unused_code},
    Pass{"new-kernel", Grain::statements, make_kernels},
    Pass{"statements", Grain::statements, remove_statements},
    Pass{"branches", Grain::statements, keep_one_branch},
    Pass{"loops", Grain::statements, unwrap_loops},
    Pass{"parameters", Grain::statements, make_parameters},
    Pass{"initialisers", Grain::statements, cut_initialisers},
    Pass{"isolate", Grain::expressions, isolate},
    Pass{"early-store", Grain::expressions, store_early},
    Pass{"effects", Grain::expressions, keep_effects},
    Pass{"variables", Grain::expressions, replace_variables},
    Pass{"operands", Grain::expressions, keep_operands},
    Pass{"values", Grain::expressions, replace_by_values},
    Pass{"results", Grain::expressions, change_results},
    Pass{"inline-call", Grain::expressions, inline_functions},
    Pass{"inline-variable", Grain::expressions, inline_variables},
    Pass{"inline-type", Grain::expressions, inline_types},
    Pass{"scalars", Grain::expressions, make_scalars},
    Pass{"split", Grain::expressions, split_aggregates},
    Pass{"blocks", Grain::expressions, unwrap_blocks},
    Pass{"notation", Grain::expressions, simplify_notation},
    Pass{"qualifiers", Grain::expressions, remove_qualifiers},
    Pass{"plain-function", Grain::expressions, make_plain_function},
    Pass{"constants", Grain::expressions, fold_constants},
    Pass{"numbers", Grain::expressions, lower_numbers},
    Pass{"tokens", Grain::expressions, remove_tokens},
};

// Code inside a macro has no span, and a place that is reckoned from one lies far outside the kernel.
bool lies_within(const Change& change, Span kernel) {
  const auto is_placed = [&](const Edit& edit) {
    return kernel.holds(edit.span) && llvm::all_of(edit.pieces, [&](const Piece& piece) {
             return !piece.copy.valid() || kernel.holds(piece.copy);
           });
  };
  return llvm::all_of(change.edits, is_placed) &&
         llvm::all_of(change.needs, [&](Index token) { return token < kernel.end; });
}

Analysis analyse(const Program& program, const Analyse& request) {
  Analysis analysis;
  for (const Pass& pass : table) {
    if (pass.grain > request.grain || request.skipped_passes.contains(pass.name)) continue;
    Changes changes(pass.name, analysis.changes);
    pass.offer(program, changes);
  }
  llvm::erase_if(analysis.changes,
                 [&](const Change& change) { return !lies_within(change, {0, program.tokens().size()}); });
  analysis.dependents = dependent_declarations(program);
  if (request.grain > Grain::declarations) llvm::append_range(analysis.dependents, dependent_code(program));
  analysis.work = estimate_work(program);
  analysis.idle_code = idle_code(program);
  need_named_types(program, analysis.changes);
  mark_enlarging(program, analysis.changes);
  return analysis;
}

}  // namespace

Analysis answer(const Analyse& request) {
  if (!request.dialect) return analyse(Program(request.kernel, nullptr), request);
  Analysis analysis;
  parse(request.kernel.text, *request.dialect,
        [&](clang::ASTContext& tree) { analysis = analyse(Program(request.kernel, &tree), request); });
  return analysis;
}

std::vector<std::string> answer(const ListPasses& /*request*/) {
  std::vector<std::string> names;
  names.reserve(table.size());
  for (const Pass& pass : table) names.emplace_back(pass.name);
  return names;
}

}  // namespace clshrink::passes
