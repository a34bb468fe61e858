// Which of the reduced kernel's constructs the failure needs: those without which it was built, and did not fail.
#include <algorithm>
#include <cmath>

#include "passes/edit/draft.h"
#include "reducer/commands/explain/context.h"
#include "reducer/engine/blow_up/measure/likeness.h"
#include "reducer/engine/blow_up/measure/tuning.h"
#include "reducer/engine/blow_up/repetition.h"
#include "reducer/engine/input/parser_client.h"

namespace clshrink {
namespace {

using passes::Kernel;

// The smallest size that shows a blow-up, since the full size is slow.
const GrowthLaw::Row& small_row(const GrowthLaw& law) {
  return *std::find_if(law.rows.begin(), law.rows.end() - 1, [&](const GrowthLaw::Row& row) {
    return law.excess_of(row) * std::pow(tuned::range, 3) >= law.excess_of(law.rows.back());
  });
}

// The first that ends after that offset.
passes::Index token_from(passes::Index offset, const passes::Text& text) {
  return std::ranges::upper_bound(text.tokens, offset, {}, &passes::Span::end) - text.tokens.begin();
}

// Takes a construct out with the reducer's own passes.
class ConstructRemover {
 public:
  explicit ConstructRemover(const ExplainContext& context) : context_(context) {
    kernel_ = kernel_of(knob_definition() + with_one_program(context.reduced.kernel));
    if (has_macros_of_a_block()) {
      block_ = with_own_loop(kernel_);
      kernel_ = block_.kernel;
    }
    dialect_ = ask(passes::FindDialect{render(kernel_).text, context.reduced.parse_options()});
    faults_ = ask(passes::Validate{render(kernel_), dialect_}).faults;
  }

  const Kernel& whole() const { return kernel_; }

  // Nothing if some instance cannot be taken out.
  std::optional<Kernel> without(const std::string& name) const {
    constexpr int max_steps = 20;
    std::optional<Kernel> kernel = kernel_;
    for (int step = 0; kernel && step < max_steps; ++step) {
      const std::vector<passes::Index> places = places_of(name, *kernel);
      if (places.empty()) return step > 0 ? kernel : std::nullopt;
      kernel = without_first(name, places, *kernel);
    }
    return std::nullopt;
  }

  // With each wide division on 32 bits. Nothing if some division stays wide.
  std::optional<Kernel> narrowed() const {
    const passes::Text text = render(kernel_);
    std::multimap<passes::Index, std::string, std::greater<>> insertions;
    for (const auto& construct : ask(passes::FindTraits{text.text, context_.reduced.parse_options()}).constructs) {
      if (construct.name != passes::Traits::wide_division) continue;
      // An outer division comes first, and its text must end up before an inner one's at the same place.
      for (const auto& edit : construct.narrowing)
        insertions.emplace_hint(insertions.lower_bound(edit.offset), edit.offset, edit.text);
    }
    Kernel kernel = kernel_;
    for (const auto& [offset, inserted] : insertions)
      kernel.tokens.insert(kernel.tokens.begin() + token_from(offset, text), {.text = inserted});
    return places_of(passes::Traits::wide_division, kernel).empty() ? std::optional(kernel) : std::nullopt;
  }

  // A blow-up's kernel at that size. Any other as it is.
  std::string text_of(const Kernel& kernel) const {
    const std::optional<GrowthLaw>& law = context_.reduced.result.law;
    if (!law || !law->one_copy.starts_with('X')) return render(kernel).text;
    Scaled scaled = block_;
    scaled.kernel = kernel;
    scaled.set_count(small_row(*law).copies);
    scaled.weight = ask(passes::Weigh{render(scaled.kernel), dialect_});
    if (law->repeats_program && !scaled.can_copy_program()) scaled.count = 1;
    return render(with_knob(scaled)).text;
  }

 private:
  bool has_macros_of_a_block() const {
    const std::optional<GrowthLaw>& law = context_.reduced.result.law;
    return law && !law->repeats_program && law->one_copy.starts_with('X');
  }

  // Macros are expanded to one copy, so that a construct has to go only once.
  std::string knob_definition() const {
    const std::optional<GrowthLaw>& law = context_.reduced.result.law;
    if (!law || law->repeats_program) return "";
    return fmt::format("#undef {0}\n#define {0} {1}\n", law->knob,
                       has_macros_of_a_block() ? fmt::format("{} {{ {} }}", passes::repeat_marker, law->one_copy)
                                               : small_row(*law).setting);
  }

  template <class Request>
  typename Request::Reply ask(Request request) const {
    return context_.passes.ask_or_empty(std::move(request), context_.stop);
  }

  Kernel kernel_of(const std::string& text) const {
    const passes::Source source{.files = {{"/kernel.cl", text}}, .text = text};
    return ask(passes::Prepare{source, {context_.reduced.parse_options()}}).kernel;
  }

  // As token indices.
  std::vector<passes::Index> places_of(const std::string& name, const Kernel& kernel) const {
    const passes::Text text = render(kernel);
    std::vector<passes::Index> places;
    for (const auto& [found, offset, narrowing] :
         ask(passes::FindTraits{text.text, context_.reduced.parse_options()}).constructs) {
      if (found == name) places.push_back(token_from(offset, text));
    }
    return places;
  }

  // By the change that touches the fewest tokens, so that as little else as possible goes with it.
  std::optional<Kernel> without_first(const std::string& name, const std::vector<passes::Index>& places,
                                      const Kernel& kernel) const {
    constexpr passes::Index reach = 3;  // a type or a pragma stands just before the place
    constexpr std::size_t max_tries = 40;
    const passes::Analysis analysis = ask(passes::Analyse{render(kernel), dialect_});
    std::multimap<std::size_t, Kernel> by_size;
    for (const passes::Change& change : analysis.changes) {
      const auto is_near = [&](const passes::Edit& edit) {
        return edit.span.begin <= places.front() + reach && places.front() < edit.span.end + reach;
      };
      passes::Draft draft(kernel, analysis.removable);
      if (std::ranges::any_of(change.edits, is_near) && draft.add(change, passes::CleanUp::no))
        by_size.emplace(draft.losses_since({}).size(), draft.apply());
      if (by_size.size() > max_tries) by_size.erase(std::prev(by_size.end()));
    }
    for (const auto& [size, changed] : by_size) {
      if (std::ranges::includes(faults_, ask(passes::Validate{render(changed), dialect_}).faults) &&
          places_of(name, changed).size() < places.size())
        return changed;
    }
    return std::nullopt;
  }

  const ExplainContext& context_;
  Kernel kernel_;
  Scaled block_;  // without its kernel, how that is repeated
  passes::Dialect dialect_;
  passes::Faults faults_;
};

// How strongly a kernel shows the failure, or nothing if the compiler rejects it. For a blow-up, that is the like part
// of the cost, at a small size. For any other failure it is 1 or 0.
std::optional<double> strength_of(const ExplainContext& context, Runner& runner, const ConstructRemover& remover,
                                  const Kernel& kernel) {
  const SavedResult& reduced = context.reduced;
  const auto build = [&](const std::string& text, int attempts) {
    const oracle::Build build = reduced.build_of(text, reduced.result.needed_options);
    return &kernel == &remover.whole() ? runner.repeat_control(build, attempts, reduced.shows_failure(), context.stop)
                                       : runner.repeat(build, attempts, reduced.shows_failure(), context.stop);
  };
  if (const std::optional<GrowthLaw>& law = reduced.result.law) {
    const oracle::Verdict verdict = build(remover.text_of(kernel), 1).last;
    if (verdict.outcome != oracle::Outcome::builds && !verdict.over_limit) return std::nullopt;
    const oracle::Footprint& footprint = reduced.result.verdict.footprint;
    return law->excess_of({.cost = verdict.cost}) *
           (footprint.empty() ? 1 : small_likeness(footprint, verdict).likeness);
  }
  const auto [shown, last] = build(render(kernel).text, reduced.builds_to_be_sure());
  if (!shown && last.outcome == oracle::Outcome::source_error) return std::nullopt;
  return shown ? 1 : 0;
}

}  // namespace

void find_needed_constructs(const ExplainContext& context, Explanation& explanation) {
  constexpr std::size_t max_places = 500, max_tokens = 3000;  // a larger kernel has more than anyone would read
  if (context.traits.constructs.empty() || context.reduced.result.after.tokens > max_tokens) return;
  std::vector<std::string> names;
  std::map<std::string, std::set<OriginalSource::Line>> places;
  for (const auto& [name, offset, narrowing] : context.traits.constructs) {
    if (context.reduced.result.law && context.is_made_up(offset)) continue;
    if (!places.contains(name)) names.push_back(name);
    if (places[name].size() < max_places) places[name].insert(context.origin_of(offset));
  }

  const ConstructRemover remover(context);
  const auto runner = context.runner_for(context.reduced.result.spec.target);
  // Check first that the unchanged kernel still fails. If a driver update has fixed it, every construct would seem to
  // be needed.
  const double whole = strength_of(context, *runner, remover, remover.whole()).value_or(0);
  if (whole == 0) return;
  const auto loses_failure = [&](const std::optional<Kernel>& kernel) {
    return kernel && strength_of(context, *runner, remover, *kernel).value_or(whole) < whole / 2;
  };
  for (const std::string& name : names) {
    const bool is_wide = name == passes::Traits::wide_division;
    context.announce("trying without " + (is_wide ? passes::Traits::division : name));
    if (!loses_failure(remover.without(name))) continue;
    const bool is_any_width = is_wide && !loses_failure(remover.narrowed());
    explanation.constructs.push_back(
        {is_any_width ? passes::Traits::division : name, context.original.in_words(places[name])});
  }
}

}  // namespace clshrink
