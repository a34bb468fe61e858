#include "reducer/engine/blow_up/cutter.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "reducer/engine/blow_up/measure/likeness.h"
#include "reducer/engine/blow_up/measure/tuning.h"

namespace clshrink {
namespace {

using ChangeTest = std::function<bool(const passes::Kernel&, const passes::Change&)>;

Analyser without_changes(Analyser analyser, ChangeTest is_unwanted) {
  return [=](const passes::Kernel& kernel, passes::Granularity granularity) {
    Analysed analysed = analyser(kernel, granularity);
    std::erase_if(analysed.analysis.changes, std::bind_front(is_unwanted, std::cref(kernel)));
    analysed.next = without_changes(std::move(analysed.next), is_unwanted);
    return analysed;
  };
}

// Those that would tie code to today's count or to the counter of our own loop, or remove a needed token. Forced
// inlining matters only at full size.
ChangeTest unwanted_for(const Scaled& scaled, const std::set<passes::Index>& needed) {
  const std::string counter = scaled.form == Form::macros ? ' ' + counter_of(scaled) + ' ' : "\n";
  return [=, form = scaled.form](const passes::Kernel& kernel, const passes::Change& change) {
    const auto is_unwanted = [&](const passes::Edit& edit) {
      const auto names_counter = [&](const passes::Insertion& piece) {
        return (' ' + piece.text + ' ').find(counter) != std::string::npos;
      };
      const auto is_needed = [&](const passes::Token& token) { return needed.contains(token.id); };
      const auto removed = std::span(kernel.tokens).subspan(edit.span.begin, edit.span.size());
      const auto removes = [&](const char* word) {
        return std::ranges::count(removed, word, &passes::Token::text) > 0;
      };
      return std::ranges::any_of(edit.pieces, names_counter) ||
             (form == Form::macros && removes("always_inline") && !removes("{")) ||
             (!needed.empty() && change.risk > passes::Risk::slight && std::ranges::any_of(removed, is_needed));
    };
    return change.role == passes::PassRole::lowers_count || change.role == passes::PassRole::deletes_text ||
           change.role == passes::PassRole::makes_plain_function ||
           (change.role == passes::PassRole::folds_constants && form == Form::number) ||
           std::ranges::any_of(change.edits, is_unwanted);
  };
}

// The same at any count.
std::uint64_t key_of(passes::Kernel kernel, const Scaled& like) {
  Scaled scaled{.kernel = std::move(kernel), .form = like.form, .constant = like.constant};
  scaled.set_count(1);
  return fingerprint(scaled.kernel);
}

}  // namespace

ScaledCutter::ScaledCutter(Measured start, Terms terms, std::set<std::uint64_t>& refused, Meter& meter,
                           Reduction& reduction)
    : refused_(refused),
      meter_(meter),
      reduction_(reduction),
      path_{std::move(start)},
      terms_(std::move(terms)),
      effort_(best().scaled.has_knob() ? std::max(best().effort, tuned::small_build) : tuned::small_build),
      search_(best().scaled.kernel,
              without_changes(reduction.parser.analyser(), unwanted_for(best().scaled, terms_.needed)),
              {.by_cost = true, .tuning = {.seed = terms_.seed}}) {}

void ScaledCutter::go_on(double score, double least_score) {
  path_.erase(path_.begin(), path_.end() - 1);
  path_.back().score = score;
  terms_.least_score = least_score;
  start_again_.reset();
}

Measured ScaledCutter::tidy_best() const {
  if (best().can_be_saved || best().tokens() > 5 * tuned::short_kernel) return best();
  Measured tidy = best();
  tidy.scaled.kernel = without_leftovers(
      best().scaled.kernel, without_changes(reduction_.parser.analyser(), unwanted_for(best().scaled, terms_.needed)));
  tidy.scaled = meter_.weighed(std::move(tidy.scaled));
  const bool is_same_code =
      std::abs(std::log(tidy.scaled.instructions() / best().scaled.instructions())) < tuned::noise;
  return is_same_code && std::ranges::includes(best().scaled.weight.faults, tidy.scaled.weight.faults) ? tidy : best();
}

// Nothing if it has a new fault, or the estimate shows that the code is gone, or the count with it.
std::optional<Scaled> ScaledCutter::scaled_for(const passes::Kernel& kernel) const {
  if (refused_.contains(key_of(kernel, best().scaled))) return std::nullopt;
  Scaled scaled = best().scaled;
  scaled.kernel = kernel;
  scaled.set_count(scaled.count);
  scaled = meter_.weighed(std::move(scaled));
  if (!std::ranges::includes(best().scaled.weight.faults, scaled.weight.faults)) return std::nullopt;
  const double before = best().scaled.instructions();
  if (scaled.form != Form::programs &&
      std::ranges::count(kernel.tokens, scaled.constant, &passes::Token::constant) == 0)
    return std::nullopt;
  if (terms_.compares_with_start)
    return scaled.instructions() * tuned::range > before ? std::optional(scaled) : std::nullopt;
  // A failure that comes this quickly may have a threshold, which a smaller size would fall below.
  const bool keeps_size = best().can_be_saved && best().verdict.cost.cpu_time < tuned::range * effort_;
  const double wanted = keeps_size ? before : Meter::instructions_for(best(), effort_);
  // A cut that needs a far higher constant has removed the cost, and our own Clang would take long to weigh it.
  const long most = scaled.most;
  if (scaled.form == Form::number)
    scaled.most = std::min(most, std::lround(std::pow(tuned::range, 3) * static_cast<double>(scaled.count)));
  scaled = meter_.resized(std::move(scaled), wanted);
  scaled.most = most;
  // A constant may leave only the choice between too quick and too slow, and too quick a build has too few samples.
  if (scaled.form == Form::number && !keeps_size && scaled.instructions() * tuned::range < wanted)
    scaled = meter_.one_more(std::move(scaled));
  // Without a count, the estimate may be wrong about where the cost is, and only builds can tell.
  const bool is_gone =
      best().scaled.has_knob() && scaled.instructions() * std::pow(tuned::range, 2) < std::min(wanted, before);
  return is_gone ? std::nullopt : std::optional(std::move(scaled));
}

// A cut may use up a part of the likeness that there is to spare, in line with its gain.
double ScaledCutter::score_needed_by(const passes::Kernel& kernel) const {
  const double left = static_cast<double>(kernel.tokens.size()) / static_cast<double>(best().tokens());
  // The builds that are taken tend to be the lucky ones.
  const double score = std::min(best().score, path_[path_.size() - std::min<std::size_t>(2, path_.size())].score);
  const double spare = std::min(score - terms_.least_score, tuned::spare_likeness) * left * left;
  return std::min(terms_.least_score + std::max(spare - tuned::noise, 0.0),
                  std::max(best().score - tuned::noise / 2, terms_.least_score - tuned::noise));
}

bool ScaledCutter::is_like_start(const Measured& measured) {
  const Measured& start = path_.front();
  if (!start_again_) start_again_ = meter_.build(start.scaled, tuned::range * start.effort);
  const auto likeness_of = [&](const Measured& other) {
    return likeness_in_time(start.verdict, other.verdict, reduction_.tester.baseline().empty_cost);
  };
  const double cost = measured.effort / std::min(start.effort, start_again_->effort);
  return measured.has_ended && std::abs(std::log(cost)) < std::log(tuned::range) / 2 &&
         likeness_of(measured) >= likeness_of(*start_again_) - tuned::spare_likeness;
}

bool ScaledCutter::is_taken(const Measured& measured) {
  if (measured.text.empty()) return false;
  if (terms_.compares_with_start) return measured.score >= terms_.least_score && is_like_start(measured);
  if (meter_.resource() == Resource::memory && !measured.scaled.has_knob()) return measured.can_be_saved;
  // A cut that leaves the code as it was can have lost likeness only by chance.
  const bool is_same_code = measured.scaled.count == best().scaled.count &&
                            measured.scaled.instructions() == best().scaled.instructions() &&
                            std::abs(std::log(measured.effort / best().effort)) < std::log(tuned::headroom);
  // Memory is measured nearly exactly, and a second's samples of time are not.
  const double chance_loss = meter_.resource() == Resource::time ? tuned::spare_likeness : tuned::noise;
  return measured.score > 0 &&
         measured.score >= score_needed_by(measured.scaled.kernel) - (is_same_code ? chance_loss : 0);
}

void ScaledCutter::measure_round(const Candidate& first) {
  std::vector<Scaled> all;
  std::vector<std::uint64_t> keys;
  measured_.clear();
  for (const Candidate* candidate = &first; candidate != nullptr; candidate = search_.foresee()) {
    measured_[fingerprint(candidate->kernel)];
    if (std::optional<Scaled> scaled = scaled_for(candidate->kernel)) {
      all.push_back(std::move(*scaled));
      keys.push_back(fingerprint(candidate->kernel));
    }
  }
  reduction_.reporter.show(fmt::format("cutting {} tokens at a small size", best().tokens()));
  Seconds effort = std::max(effort_, best().effort);
  for (const Scaled& scaled : all)
    if (scaled.form == Form::number) effort = std::max(effort, Meter::effort_for(best(), scaled.instructions()));
  const Seconds patience = meter_.time_to_show(best()).value_or(
      std::min(std::sqrt(tuned::range) * effort + tuned::small_build, meter_.full_patience()));
  const bool is_time = meter_.resource() == Resource::time;
  // Mostly the cost is off because the cut has let the compiler fold the code, or has brought another blow-up.
  const auto is_worth_retrying = [&](const Measured& measured) {
    if (terms_.compares_with_start) return false;
    // Memory grows in leaps, so a cut must also hold at the size at which the next ones will be built.
    if (is_taken(measured)) return !is_time && !measured.can_be_saved;
    if (!measured.has_ended) return measured.scaled.count > tuned::headroom * static_cast<double>(best().scaled.count);
    // A larger build is more alike in time. But its memory comes more slowly.
    const bool may_pass = is_time ? measured.score == 0 || measured.score > terms_.least_score - tuned::spare_likeness
                                  : measured.score == 0 && measured.likeness > terms_.least_score;
    return may_pass && measured.effort * std::pow(tuned::range, 2) > effort_;
  };
  Meter::Aim aim{effort_, patience, 1, is_worth_retrying};
  if (!is_time) aim.slack = tuned::headroom;
  std::vector<Measured> results = meter_.measure(std::move(all), aim);
  for (std::size_t at = 0; at < keys.size(); ++at) measured_[keys[at]] = std::move(results[at]);
}

const Measured* ScaledCutter::step() {
  const Candidate* candidate = has_stalled() ? nullptr : search_.propose(reduction_.runner.jobs());
  if (candidate == nullptr) return nullptr;
  if (!measured_.contains(fingerprint(candidate->kernel))) measure_round(*candidate);
  const Measured& measured = measured_.at(fingerprint(candidate->kernel));
  const bool is_success = is_taken(measured);
  if (is_success && size_of(candidate->kernel) < size_of(search_.best())) path_.push_back(measured);
  if (!is_success && !measured.text.empty()) refused_.insert(key_of(candidate->kernel, best().scaled));
  search_.record(is_success);
  if (!measured.text.empty()) sizes_.push_back(best().tokens());
  return &measured;
}

bool ScaledCutter::has_stalled() const {
  // Less would hardly shorten the result, and would no longer be recognisable as the user's code.
  if (best().tokens() <= tuned::short_kernel / 2) return true;
  const bool is_short = best().tokens() <= tuned::short_kernel;
  const std::size_t window = std::max<std::size_t>(tuned::patience / (is_short ? 2 : 1), 3 * reduction_.runner.jobs());
  return sizes_.size() > window && !tuned::is_gain(sizes_[sizes_.size() - 1 - window], sizes_.back());
}

}  // namespace clshrink
