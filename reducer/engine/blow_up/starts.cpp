#include "reducer/engine/blow_up/starts.h"

#include <cmath>

#include "passes/edit/draft.h"
#include "reducer/engine/blow_up/measure/tuning.h"

namespace clshrink {
namespace {

using passes::Kernel;
using EditLists = std::span<const std::vector<passes::Edit>>;

Analyser keeping_counts(Analyser analyser) {
  return [analyser = std::move(analyser)](const Kernel& kernel, passes::Granularity granularity) {
    Analysed analysed = analyser(kernel, granularity);
    std::erase_if(analysed.analysis.changes,
                  [](const passes::Change& change) { return change.role == passes::PassRole::lowers_count; });
    analysed.next = keeping_counts(std::move(analysed.next));
    return analysed;
  };
}

// Edits of one kernel, which must not add to its faults.
class Editor {
 public:
  Editor(const Kernel& kernel, Reduction& reduction)
      : kernel_(kernel), reduction_(reduction), allowed_(faults_of(kernel)) {}

  std::optional<Kernel> apply(EditLists lists) const {
    std::vector<const passes::Edit*> edits;
    for (const auto& list : lists)
      for (const passes::Edit& edit : list) edits.push_back(&edit);
    Kernel edited = apply_edits(kernel_, edits);
    return std::ranges::includes(allowed_, faults_of(edited)) ? std::optional(std::move(edited)) : std::nullopt;
  }

  // By bisection. The lists must not depend on each other.
  std::vector<std::vector<passes::Edit>> valid_ones(EditLists lists) const {
    if (apply(lists)) return {lists.begin(), lists.end()};
    if (lists.size() < 2) return {};
    auto valid = valid_ones(lists.first(lists.size() / 2));
    std::ranges::move(valid_ones(lists.subspan(lists.size() / 2)), std::back_inserter(valid));
    return valid;
  }

 private:
  passes::Faults faults_of(const Kernel& kernel) const {
    const auto found =
        reduction_.passes.ask(passes::Validate{render(kernel), reduction_.parser.dialect()}, reduction_.stop);
    return found ? found->faults : passes::Faults{"error: Clang cannot parse it"};
  }

  const Kernel& kernel_;
  Reduction& reduction_;
  passes::Faults allowed_;
};

Kernel thinned(const Kernel& kernel, Reduction& reduction) {
  const auto lists = reduction.passes.ask_or_empty(
      passes::ThinRuns{render(kernel), reduction.parser.dialect(), tuned::kept_of_a_run}, reduction.stop);
  const Editor editor(kernel, reduction);
  const Kernel thin = editor.apply(editor.valid_ones(lists)).value_or(kernel);
  return without_unused_code(thin, reduction.parser.analyser());
}

// Cuts by the estimate alone, until about that many instructions are left. Each cut must keep as many instructions for
// each token, so that what stays is the code that carries the cost.
Kernel cut_to(double instructions, const Kernel& kernel, const Gauge& gauge, Reduction& reduction) {
  const auto search = search_from(kernel, reduction);
  double left = gauge.unit_of(kernel).instructions;
  for (std::size_t steps = 0; steps < 3 * tuned::patience && left > 2 * instructions; ++steps) {
    const double density = left / static_cast<double>(search->best().tokens.size());
    const Candidate* candidate = search->propose();
    if (candidate == nullptr) break;
    const double found = gauge.unit_of(candidate->kernel).instructions;
    const bool is_enough =
        found >= instructions / 2 && found / static_cast<double>(candidate->kernel.tokens.size()) >= density / 2;
    search->record(is_enough);
    if (is_enough) left = found;
  }
  return search->best();
}

// More quality than a result needs does not make up for size.
double promise_of(double enough, const Measured& start) {
  return std::min(start.quality, enough) /
         std::pow(std::max(start.tokens(), 2 * tuned::short_unit), tuned::worth_of_size);
}

}  // namespace

std::unique_ptr<Search> search_from(Kernel kernel, Reduction& reduction) {
  return std::make_unique<Search>(std::move(kernel), keeping_counts(reduction.parser.analyser()),
                                  Search::Settings{.tries_probes = false, .is_quick = true});
}

std::optional<Kernel> sample_of(Uncalled functions, const Kernel& kernel, Reduction& reduction) {
  const auto edits =
      reduction.passes.ask(passes::SampleUncalled{render(kernel), reduction.parser.dialect(), tuned::share_of_uncalled,
                                                  functions == Uncalled::kernels},
                           reduction.stop);
  return edits && !edits->empty() ? Editor(kernel, reduction).apply({&*edits, 1}) : std::nullopt;
}

std::vector<Measured> find_starts(const Kernel& kernel, Seconds time, Gauge& gauge, Reduction& reduction) {
  // A result that an option must cure will have loops, out of which an optimiser hoists what the copies share.
  const Form form = reduction.tester.baseline().cure.empty() ? Form::macros : Form::macros_of_loops;
  const Kernel thin = thinned(kernel, reduction);
  std::vector<Scaled> parts;
  const Editor editor(thin, reduction);
  const auto extractions = reduction.passes.ask_or_empty(
      passes::ExtractFunctions{render(thin), render(kernel), reduction.parser.dialect(), tuned::max_function_tokens},
      reduction.stop);
  for (const auto& edits : extractions) {
    const std::optional<Kernel> function =
        parts.size() < tuned::functions_to_try ? editor.apply({&edits, 1}) : std::nullopt;
    if (auto scaled =
            function ? gauge.scale(without_unused_code(*function, reduction.parser.analyser()), form) : std::nullopt)
      parts.push_back(std::move(*scaled));
  }
  const double small_instructions = gauge.unit_of(kernel).instructions * (tuned::small_build.cpu_time / time);
  if (auto scaled = gauge.scale(cut_to(small_instructions, thin, gauge, reduction), form))
    parts.push_back(std::move(*scaled));

  std::vector<Measured> starts;
  const auto measure_all = [&](const std::vector<Scaled>& all) {
    for (std::size_t at = 0, guessed = 0; at < all.size(); guessed = std::max(guessed, ++at)) {
      reduction.reporter.show("looking for a part to start from");
      const auto guess = [&] { return ++guessed < all.size() ? std::optional(all[guessed]) : std::nullopt; };
      if (std::ranges::any_of(starts, &Measured::is_failure)) break;
      if (auto start = gauge.measure(all[at], guess)) starts.insert(starts.begin(), std::move(*start));
    }
    std::ranges::stable_sort(starts, {}, std::bind_front(promise_of, gauge.wanted_quality()));
  };
  measure_all(parts);

  // Copies in one function load other passes than many functions do. The whole kernel and the best part are tried so
  // too.
  std::vector<Scaled> programs;
  const auto add_program = [&](const Scaled& scaled, Form way) {
    if (auto copied = at_scale(scaled, way, scale_of(scaled)); copied && copied->copies > 1)
      programs.push_back(std::move(*copied));
  };
  if (!parts.empty()) add_program(parts.back(), Form::programs);
  if (!starts.empty() && fingerprint(starts.back().scaled.kernel) != fingerprint(parts.back().kernel))
    add_program(starts.back().scaled, Form::programs);
  if (!starts.empty() && reduction.tester.failure().resource() == Resource::time)
    add_program(starts.back().scaled, Form::programs_of_macros);
  measure_all(programs);
  return starts;
}

}  // namespace clshrink
