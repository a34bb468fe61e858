#include "reducer/strategy/blow_up_reducer.h"

#include <fmt/format.h>

#include "passes/edit/apply.h"
#include "reducer/blow_up/repetition.h"
#include "reducer/blow_up/unit_search.h"
#include "reducer/input/parser_client.h"

namespace clshrink {
namespace {

// More copies would only make up for a lower count.
Analyser keeping_counts(Analyser analyser) {
  return [analyser = std::move(analyser)](const passes::Kernel& kernel, passes::Granularity granularity) {
    Analysed analysed = analyser(kernel, granularity);
    std::erase_if(analysed.analysis.changes,
                  [](const passes::Change& change) { return change.role == passes::PassRole::lowers_count; });
    analysed.next = keeping_counts(std::move(analysed.next));
    return analysed;
  };
}

}  // namespace

BlowUpReducer::BlowUpReducer(const FailureTester& tester, Runner& runner, ParserClient& passes, TolerantParser& parser,
                             Report report, std::stop_token stop)
    : tester_(tester),
      runner_(runner),
      passes_(passes),
      parser_(parser),
      report_(std::move(report)),
      stop_(std::move(stop)) {}

std::optional<Regrown> BlowUpReducer::run(const passes::Kernel& kernel, std::function<bool()> is_short_of_time) {
  best_tokens_ = size_of(kernel).tokens;
  const BlowUp blow_up{
      .baseline = tester_.baseline(),
      .build = std::bind_front(&BlowUpReducer::build, this),
      .jobs = [&] { return runner_.jobs(); },
      .find_unit =
          [&](const passes::Kernel& of) {
            return passes_.ask(passes::FindUnit{render(of), parser_.dialect()}, stop_).value_or(passes::Unit{});
          },
      .new_search =
          [&](passes::Kernel from) {
            return Search(std::move(from), keeping_counts(parser_.analyser()),
                          {.tries_probes = false, .is_quick = true});
          },
      .on_success = [&](const Scaled& scaled) { best_tokens_ = size_of(scaled.kernel).tokens; },
      .is_cured = [&](const Scaled& scaled) { return tester_.is_cured(text_of(scaled), stop_); },
      .is_short_of_time = std::move(is_short_of_time)};
  // In all units from one function, another pass may overtake the hot spot just short of the limit. A new start costs
  // minutes, where the plain search would cost hours.
  constexpr int max_starts_from_functions = 2;
  std::vector<passes::Kernel> functions = extract_functions(kernel);
  for (int starts = 0;; ++starts) {
    if (starts == max_starts_from_functions) functions.clear();
    const std::size_t unused = functions.size();
    std::optional<Regrown> regrown = grow_back(search_units(kernel, functions, blow_up), blow_up);
    if (regrown || functions.size() == unused || blow_up.is_short_of_time()) return regrown;
    best_tokens_ = size_of(kernel).tokens;
  }
}

std::string BlowUpReducer::text_of(const Scaled& scaled) {
  const passes::Kernel kernel = repeat(scaled);
  constexpr std::size_t max_tokens_laid_out = 5000;
  if (scaled.kernel.tokens.size() > max_tokens_laid_out) return render(kernel).text;
  return passes_.ask(passes::LayOut{kernel, true}, stop_).value_or(render(kernel).text);
}

oracle::Build BlowUpReducer::build_of(const ScaledBuild& wanted) {
  const Cost& empty = tester_.baseline().empty_cost;
  Limits limits = wanted.limits;
  // A low limit would stop a trial build before it reaches the hot spot.
  const Bytes roomy{empty.memory.count + (300 << 20)};
  if (!wanted.is_final) limits = {std::clamp(roomy, limits.memory, limits.memory * 2), limits.time + empty.cpu_time};
  oracle::Build build = tester_.build_of(text_of(wanted.scaled), tester_.options(), limits);
  // Memory that an earlier build has freed would hide the growth. Time is the same in a warm process.
  build.cold = wanted.is_final || tester_.failure().resource() == Resource::memory;
  // With more samples, a shorter build tells as much.
  if (!wanted.is_final && !build.cold) build.sample_period /= 4;
  return build;
}

Measurement BlowUpReducer::build(const ScaledBuild& wanted, const ScaledGuess& guess) {
  const long copies = copies_in_all(wanted.scaled);
  report_(best_tokens_, fmt::format("{} {}", wanted.is_final ? "growing back:" : "a unit in",
                                    copies == 1 ? "1 copy" : fmt::format("{} copies", copies)));
  const HotSpot spot = tester_.failure().hot_spot();
  const Seconds start_up = tester_.baseline().empty_cost.cpu_time;
  const Speculator speculator = [&]() -> std::optional<oracle::Build> {
    const std::optional<ScaledBuild> next = guess ? guess() : std::nullopt;
    return next ? std::optional(build_of(*next)) : std::nullopt;
  };
  Measurement measured{wanted.scaled.copies, runner_.build(build_of(wanted), stop_, speculator)};
  const auto own = [&](Seconds time) {
    return std::max(time - (measured.verdict.warm ? Seconds() : start_up), time / 4);
  };
  measured.hot = cost_in(spot, measured.verdict.profile);
  measured.hot.time =
      std::max(own(measured.hot.time), Seconds(spot.resource == Resource::time ? measured.hot.amount : 0));
  const auto share_in = [&](const oracle::Verdict& verdict) {
    const double excess =
        amount_of(spot.resource, verdict.cost) - amount_of(spot.resource, tester_.baseline().empty_cost);
    return cost_in(spot, verdict.profile).amount / std::max(excess, 1.0);
  };
  if (spot.resource == Resource::memory)
    measured.hot.purity = std::min(1.0, share_in(measured.verdict) / share_in(tester_.failure().verdict()));
  measured.own_time = own(measured.verdict.cost.cpu_time);
  const passes::Kernel& kernel = wanted.scaled.kernel;
  if (copies == 1 && wanted.scaled.form == Scaled::Form::macros && tester_.failure().is_shown_by(measured.verdict) &&
      amount_of(spot.resource, measured.verdict.cost) >= amount_of(spot.resource, tester_.failure().verdict().cost) &&
      (!smallest_single_copy_ || size_of(kernel) < size_of(*smallest_single_copy_)))
    smallest_single_copy_ = kernel;
  return measured;
}

std::vector<passes::Kernel> BlowUpReducer::extract_functions(const passes::Kernel& whole) {
  constexpr std::size_t max_tokens = 500;
  std::vector<passes::Kernel> kernels;
  const auto extractions = passes_.ask(passes::ExtractFunctions{render(whole), parser_.dialect(), max_tokens}, stop_);
  for (const auto& edits : extractions.value_or(passes::ExtractFunctions::Reply{})) {
    std::vector<const passes::Edit*> pointers;
    for (const passes::Edit& edit : edits) pointers.push_back(&edit);
    passes::Kernel extracted = apply_edits(whole, pointers);
    const auto validation = passes_.ask(passes::Validate{render(extracted), parser_.dialect()}, stop_);
    if (validation && validation->faults.empty()) kernels.push_back(std::move(extracted));
  }
  return kernels;
}

}  // namespace clshrink
