// Cuts a unit down, at a scale where a build takes a second or two.
#pragma once

#include <fmt/format.h>

#include <cmath>

#include "reducer/engine/blow_up/starts.h"

namespace clshrink {

class UnitSearch {
 public:
  UnitSearch(Measured start, Gauge& gauge, Reduction& reduction)
      : gauge_(gauge), reduction_(reduction), form_(start.scaled.form), units_{std::move(start)} {
    if (form_ == Form::macros && !reduction.tester.baseline().cure.empty()) form_ = Form::macros_of_loops;
    start_search();
    // Until a build at full size tells more.
    calibrate(units_.back(), units_.back().quality + tuned::noise);
  }

  // Each unit that was taken, from the largest to the smallest.
  const std::vector<Measured>& units() const { return units_; }

  // Tries one candidate. False once the search has stalled.
  bool step() {
    if (has_stalled()) return false;
    const std::size_t rounds = search_->rounds();
    const Candidate* candidate = search_->propose(reduction_.runner.jobs());
    if (candidate == nullptr) {
      // A new search has forgotten the misses, some of which were noise.
      if (rounds <= 2) return false;
      start_search();
      sizes_.push_back(units_.back().tokens());
      return true;
    }
    if (search_->rounds() != rounds) like_ = units_.back();
    reduction_.reporter.show(fmt::format("cutting a unit of {} tokens", units_.back().tokens()));

    const Gauge::Guess guess = [&]() -> std::optional<Scaled> {
      while (const Candidate* next = search_->foresee())
        if (auto scaled = gauge_.scale(next->kernel, form_, &like_)) return scaled;
      return std::nullopt;
    };
    const std::optional<Scaled> scaled = gauge_.scale(candidate->kernel, form_, &like_);
    const std::optional<Measured> measured = scaled ? gauge_.measure(*scaled, guess) : std::nullopt;

    // A cut may cost quality in proportion to its gain, as long as there is quality to spare.
    const double shrink =
        static_cast<double>(candidate->kernel.tokens.size()) / static_cast<double>(units_.back().tokens());
    const double needed = std::max(std::min(quality_, min_quality_ * (1 + tuned::spare_quality)) *
                                       std::pow(shrink, tuned::worth_of_size) * (1 - tuned::noise),
                                   std::min(min_quality_, quality_));
    const bool is_success = measured && measured->quality >= needed;
    if (is_success && size_of(candidate->kernel) < size_of(search_->best())) {
      units_.push_back(*measured);
      quality_ = measured->quality;
    }
    // The measurements that are taken tend to be the lucky ones, so each miss lowers the trust in the last.
    if (scaled && !is_success) quality_ *= 1 - tuned::noise / 6;
    search_->record(is_success);
    if (scaled) sizes_.push_back(units_.back().tokens());
    return true;
  }

  // A build at full size has shown what the quality of `unit` is worth. The search keeps to the quality that gives the
  // wanted likeness from here on.
  void calibrate(const Measured& unit, double likeness_in_full) {
    min_quality_ = unit.quality * tuned::wanted_likeness / std::max(likeness_in_full, tuned::min_likeness / 2);
    if (reduction_.tester.failure().resource() == Resource::memory)
      min_quality_ = std::max(min_quality_, std::min(unit.quality, tuned::min_quality_for_memory));
  }

  // The last unit does not grow back. Goes on from an earlier one with more quality. False if there is none.
  bool step_back() {
    const Measured failed = units_.back();
    units_.pop_back();
    // A unit that is only a little larger would fail alike, but the start has been cut by no noisy measurement. Small
    // builds hide part of what a larger unit has to offer, so that is given some credit.
    const auto is_better = [&](const Measured& unit) {
      return (units_.size() == 1 || 2 * unit.tokens() >= 3 * failed.tokens()) &&
             unit.quality * (1 + tuned::spare_quality) >=
                 min_quality_ * tuned::likeness_to_save / tuned::wanted_likeness;
    };
    while (!units_.empty() && !is_better(units_.back())) units_.pop_back();
    if (units_.empty()) return false;
    start_search();
    return true;
  }

 private:
  void start_search() {
    search_ = search_from(units_.back().scaled.kernel, reduction_);
    quality_ = units_.back().quality;
  }

  bool has_stalled() const {
    // Less would hardly shorten the result, and would no longer be recognisable as the user's code.
    if (units_.back().tokens() <= tuned::short_unit / 3) return true;
    const std::size_t patience =
        size_of(repeat(units_.back().scaled)).tokens <= tuned::short_unit ? tuned::patience / 3 : tuned::patience;
    const std::size_t window = std::max<std::size_t>(patience, 3 * reduction_.runner.jobs());
    return sizes_.size() > window && 20 * sizes_.back() > 19 * sizes_[sizes_.size() - 1 - window];
  }

  Gauge& gauge_;
  Reduction& reduction_;
  Form form_;
  std::vector<Measured> units_;
  std::unique_ptr<Search> search_;
  Measured like_;       // the last unit when the round was opened; all candidates of a round are scaled alike
  double quality_ = 0;  // of the last unit, as far as it is still believed
  double min_quality_ = 0;
  std::vector<std::size_t> sizes_;  // of the last unit, after each candidate
};

}  // namespace clshrink
