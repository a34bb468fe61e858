#include "reducer/blow_up/unit_search.h"

#include <algorithm>
#include <cmath>

#include "reducer/blow_up/repetition.h"

namespace clshrink {
namespace {

// What a small build should take. Less is lost in the compiler's start-up, and more buys nothing.
constexpr Seconds small_build{2};
// A candidate's rate, as a share of the best rate so far. With less, the search drifts to code that is mostly slow
// elsewhere, whose builds are slow and which cannot be grown back. With more, noise in the times rejects good cuts.
constexpr double min_share_of_rate = 0.6;
// Each miss lowers the least rate by this factor, so that one lucky measurement does not hold the search up.
constexpr double relaxation = 0.9;
constexpr long max_copies = 1 << 16;
// In tokens. The macros take some fifty anyway, so the last few of such a unit are not worth many builds.
constexpr std::size_t short_unit = 120;

struct Success {
  Scaled scaled;
  HotCost cost;
};

bool is_gain(std::size_t tokens_before, std::size_t after) { return 20 * after <= 19 * tokens_before; }

long whole(double copies) { return std::clamp(std::lround(std::min(copies, 1e9)), 1L, max_copies); }

// Of one kernel: one copy's instructions, the copies that show the hot spot, and the time that they take.
struct Scale {
  double instructions = 0;
  double copies = 1;
  Seconds time{};
};

class UnitSearch {
 public:
  UnitSearch(passes::Kernel kernel, const BlowUp& blow_up)
      : search_(blow_up.new_search(std::move(kernel))),
        blow_up_(blow_up),
        min_rate_(lowest_rate()),
        scale_{blow_up.find_unit(search_.best()).instructions, 1, blow_up.original().time} {}

  std::vector<Scaled> run(std::vector<passes::Kernel>& functions) {
    if (scale_.instructions == 0) return {};
    if (!start_from_one_of(functions)) skip_to_small_scale();
    do {
      while (!has_stalled()) {
        if (!units_.empty() && blow_up_.is_short_of_time()) return std::move(units_);
        if (!try_next()) break;
      }
    } while (resume_from_near_miss());
    if (!units_.empty()) drop_needless_steps();
    return std::move(units_);
  }

 private:
  // Where one function is unit enough, a few builds find it, and a search from the whole kernel takes a hundred.
  bool start_from_one_of(std::vector<passes::Kernel>& functions) {
    constexpr std::size_t max_functions = 20;
    constexpr double first_instructions = 6000;  // about a second's work for a GPU compiler
    constexpr double min_instructions = 8;       // with fewer, the steps between the copies are most of the code
    std::vector<ScaledBuild> builds;
    std::vector<std::ptrdiff_t> places;  // in `functions`, of each build
    for (const passes::Kernel& kernel : functions) {
      const passes::Unit unit = builds.size() < max_functions ? blow_up_.find_unit(kernel) : passes::Unit{};
      if (unit.instructions < min_instructions) continue;
      builds.push_back(trial_of({kernel, unit, whole(first_instructions / unit.instructions)}, 2 * small_build));
      places.push_back(&kernel - functions.data());
    }
    std::optional<Success> best;
    std::ptrdiff_t place_of_best = 0;
    for (std::size_t at = 0, guessed = 0; at < builds.size() && !(best && blow_up_.is_short_of_time());
         guessed = std::max(guessed, ++at)) {
      const ScaledGuess guess = [&] {
        return ++guessed < builds.size() ? std::optional(builds[guessed]) : std::nullopt;
      };
      auto success = show(builds[at], guess);
      const double rate = success ? rate_when_larger(*success) : 0;
      if (rate <= min_rate_) continue;
      best = std::move(success);
      place_of_best = places[at];
      min_rate_ = rate;
      if (rate >= min_share_of_rate * blow_up_.original().rate()) break;
    }
    min_rate_ = lowest_rate();
    if (!best) return false;
    functions.erase(functions.begin(), functions.begin() + place_of_best + 1);
    take(*best);
    search_ = blow_up_.new_search(best->scaled.kernel);
    return true;
  }

  // A pass whose time grows steeply can be too small to see in a small build, and yet come to hide the hot spot.
  double rate_when_larger(const Success& success) const {
    constexpr long scale = 3;
    Scaled scaled = success.scaled;
    scaled.copies = whole(static_cast<double>(scale * scaled.copies));
    return blow_up_.build(trial_of(scaled, 2.0 * scale * success.cost.time), {}).hot.rate();
  }

  // Large kernels are slow to build, so the first cuts are judged by the estimate alone: they must keep enough
  // instructions, and as many for each token, so that what stays is the code that carries the cost.
  // If the hot spot does not survive that, the next attempt keeps more.
  void skip_to_small_scale() {
    for (Seconds aim = small_build; 2 * aim < scale_.time; aim *= 3) {
      const double wanted = scale_.instructions * (aim / scale_.time);
      Search search = blow_up_.new_search(search_.best());
      passes::Unit unit;
      double density = scale_.instructions / static_cast<double>(search.best().tokens.size());
      for (int steps = 0; steps < 200 && (unit.instructions == 0 || unit.instructions > 2 * wanted); ++steps) {
        const Candidate* candidate = search.propose();
        if (candidate == nullptr) break;
        passes::Unit found = blow_up_.find_unit(candidate->kernel);
        const double new_density = found.instructions / static_cast<double>(candidate->kernel.tokens.size());
        const bool is_enough = found.instructions >= wanted / 2 && new_density >= 0.9 * density;
        search.record(is_enough);
        if (!is_enough) continue;
        unit = std::move(found);
        density = new_density;
      }
      if (const auto success = show(trial_of({search.best(), unit, 1}, 4 * aim), {})) {
        search_ = std::move(search);
        return take(*success);
      }
    }
  }

  // The input shows the hot spot within the user's limit, so no candidate needs longer.
  ScaledBuild trial_of(Scaled scaled, Seconds time) const {
    time = std::min(time, std::max(blow_up_.baseline.with_margin.time, small_build));
    if (!scaled.unit.statements.valid()) scaled.copies = 1;
    // A result that an option must cure will have loops, out of which an optimiser hoists what the copies share.
    constexpr long many = 48;
    if (!blow_up_.baseline.cure.empty() && scaled.copies >= many)
      scaled = in_form(std::move(scaled), Scaled::Form::macros_of_loops);
    return {std::move(scaled), {blow_up_.baseline.limits.memory, time}};
  }

  // All of a round are scaled alike, so that they can be built at once. Nothing if an optimiser would leave no code.
  std::optional<ScaledBuild> trial_of(const Candidate& candidate) const {
    const passes::Unit unit = blow_up_.find_unit(candidate.kernel);
    if (unit.instructions == 0) return std::nullopt;
    const auto& [instructions, copies, time] = scale_of_round_;
    // Too few copies cost a short build, and too many a long one, so the estimate is not trusted in full.
    const double scaled = copies * std::pow(instructions / unit.instructions, 0.85);
    const bool is_small = copies > 1 || time < 2 * small_build;
    return trial_of({candidate.kernel, unit, is_small ? whole(scaled) : 1}, std::max(1.6 * time, small_build));
  }

  std::optional<ScaledBuild> guess() {
    while (const Candidate* candidate = search_.foresee())
      if (auto trial = trial_of(*candidate)) return trial;
    return std::nullopt;
  }

  // False if there is none.
  bool try_next() {
    const std::size_t rounds = search_.rounds();
    const Candidate* candidate = search_.propose(blow_up_.jobs());
    if (candidate == nullptr) return false;
    if (search_.rounds() != rounds) scale_of_round_ = scale_;
    const std::optional<ScaledBuild> trial = trial_of(*candidate);
    const std::optional<Success> success = trial ? show(*trial, [this] { return guess(); }) : std::nullopt;
    if (success && size_of(candidate->kernel) < size_of(search_.best())) take(*success);
    search_.record(success.has_value());
    if (trial && !success) min_rate_ = std::max(lowest_rate(), relaxation * min_rate_);
    if (trial) sizes_.push_back(search_.best().tokens.size());
    return true;
  }

  // Builds it, with other counts for as long as the build tells too little.
  std::optional<Success> show(ScaledBuild trial, const ScaledGuess& guess) {
    constexpr int max_builds = 3;
    const double min_amount = min_measurable(blow_up_.resource());
    Scaled& scaled = trial.scaled;
    for (int builds = 0; builds < max_builds && scaled.unit.instructions > 0; ++builds) {
      const auto [copies, verdict, cost, spent] = blow_up_.build(trial, guess);
      if (verdict.outcome != oracle::Outcome::builds && !verdict.over_limit) break;
      if (cost.amount >= min_amount && cost.rate() >= min_rate_) return Success{std::move(scaled), cost};
      if (cost.amount >= min_amount && cost.rate() >= lowest_rate()) near_misses_.push_back({scaled, cost});

      // With too many copies, the time ends before the hot spot begins.
      if (builds == 0 && verdict.over_limit && cost.amount < min_amount / 5 && scaled.copies >= 4) {
        scaled.copies /= 4;
        continue;
      }
      // What comes after a promising hot spot may be cut off.
      const bool is_promising = cost.amount >= min_amount / 5 && cost.rate() >= min_rate_;
      const double room = 0.6 * trial.limits.time / std::max(is_promising ? cost.time : spent, Seconds(0.01));
      // Once a unit gives the scale, a build with nothing in the hot spot has lost it.
      const bool is_far = builds > 0 ? cost.amount < min_amount / 2 : cost.amount == 0 && !units_.empty();
      if (room < 1.4 || cost.amount >= min_amount || is_far || !scaled.unit.statements.valid()) break;
      const double enough = 1.25 * min_amount / std::max(cost.amount, min_amount / 8);
      scaled.copies = whole(static_cast<double>(scaled.copies) * std::min(std::pow(room, 0.8), enough));
    }
    return std::nullopt;
  }

  void take(const Success& success) {
    // The next candidate should show half as much again as it must. Costs grow at most about as the square.
    const double correction = std::sqrt(1.5 * min_measurable(blow_up_.resource()) / success.cost.amount);
    const double copies = static_cast<double>(copies_in_all(success.scaled)) * correction;
    scale_ = {success.scaled.unit.instructions, copies,
              success.cost.time * std::max(correction, copies < 1 ? 1.0 : 0.0)};
    min_rate_ = std::max(min_rate_, min_share_of_rate * std::min(success.cost.rate(), highest_rate()));
    units_.push_back(success.scaled);
    last_cost_ = success.cost;
    blow_up_.on_success(success.scaled);
  }

  bool has_stalled() const {
    const std::size_t tokens = search_.best().tokens.size();
    const std::size_t window = std::max<std::size_t>(tokens <= short_unit / 2 ? 6
                                                     : tokens <= short_unit   ? 10
                                                                              : 20,
                                                     3 * blow_up_.jobs());
    return sizes_.size() > window && !is_gain(sizes_[sizes_.size() - 1 - window], sizes_.back());
  }

  // Starts a new search from the smallest kernel whose rate is by now enough. False if none is clearly smaller.
  bool resume_from_near_miss() {
    const auto tokens_of = [](const Success& miss) { return miss.scaled.kernel.tokens.size(); };
    std::erase_if(near_misses_, [&](const Success& miss) {
      return miss.cost.rate() < min_rate_ || !is_gain(search_.best().tokens.size(), tokens_of(miss));
    });
    if (near_misses_.empty()) return false;
    const Success smallest = std::ranges::min(near_misses_, {}, tokens_of);
    take(smallest);
    search_ = blow_up_.new_search(smallest.scaled.kernel);
    sizes_.clear();
    return true;
  }

  // The steps between copies are our code and not the user's, and a long chain of them can make another pass slow.
  void drop_needless_steps() {
    Scaled& best = units_.back();
    for (auto at = std::ssize(best.unit.steps) - 1; at >= 0 && !blow_up_.is_short_of_time(); --at) {
      Scaled fewer = best;
      fewer.unit.steps.erase(fewer.unit.steps.begin() + at);
      const HotCost cost = blow_up_.build(trial_of(fewer, std::max(1.6 * last_cost_.time, small_build)), {}).hot;
      if (cost.amount >= 0.85 * last_cost_.amount && cost.rate() >= min_rate_) best = std::move(fewer);
    }
  }

  // A cost that outgrows the others has less of a lead when it is small. One that has no lead needs most of its share.
  double lowest_rate() const {
    const double rate = blow_up_.original().rate();
    return blow_up_.resource() == Resource::time ? std::min(0.8 * rate, 1.0 / 3) : rate / 3;
  }

  // A unit need not be more in the hot spot than the input is. But memory may come only at the end of a long build.
  double highest_rate() const { return blow_up_.resource() == Resource::time ? blow_up_.original().rate() : HUGE_VAL; }

  Search search_;
  const BlowUp& blow_up_;
  double min_rate_;
  Scale scale_, scale_of_round_;  // of the best kernel: now, and when the round was opened
  std::vector<Scaled> units_;
  HotCost last_cost_;                 // of the last of them
  std::vector<Success> near_misses_;  // they showed the hot spot, but at too low a rate
  std::vector<std::size_t> sizes_;    // of the best, after each candidate
};

}  // namespace

std::vector<Scaled> search_units(passes::Kernel kernel, std::vector<passes::Kernel>& functions, const BlowUp& blow_up) {
  return UnitSearch(std::move(kernel), blow_up).run(functions);
}

}  // namespace clshrink
