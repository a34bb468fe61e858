#include "reducer/blow_up/unit_search.h"

#include <algorithm>
#include <cmath>

namespace clshrink {
namespace {

// What a small build should take. Less is lost in the compiler's start-up, and more buys nothing.
constexpr Seconds small_build{2};
// A candidate's rate, as a share of the best rate so far. With less, the search drifts to code that is mostly slow
// elsewhere, whose builds are slow and which cannot be grown back. With more, noise in the times rejects good cuts.
constexpr double min_share_of_rate = 0.6;
constexpr long max_copies = 1 << 16;

struct Success {
  Scaled scaled;
  HotCost cost;
};

long whole(double copies) { return std::clamp(std::lround(std::min(copies, 1e9)), 1L, max_copies); }

class UnitSearch {
 public:
  UnitSearch(passes::Kernel kernel, const BlowUp& blow_up)
      : search_(blow_up.new_search(std::move(kernel))),
        blow_up_(blow_up),
        min_rate_(lowest_rate()),
        instructions_(blow_up.find_unit(search_.best()).instructions),
        time_(blow_up.original().time) {}

  std::vector<Scaled> run() {
    if (instructions_ == 0) return {};
    if (!start_from_a_function()) skip_to_small_scale();
    do {
      while (!has_stalled()) {
        if (is_repetition_futile()) return {};
        if (!units_.empty() && blow_up_.is_short_of_time()) return std::move(units_);
        const Candidate* candidate = search_.propose();
        if (candidate == nullptr) break;
        const bool shows = try_kernel(candidate->kernel, blow_up_.find_unit(candidate->kernel));
        search_.record(shows);
      }
    } while (relax());
    return std::move(units_);
  }

 private:
  // Where one function is unit enough, a few builds find it, and a search from the whole kernel takes a hundred.
  bool start_from_a_function() {
    constexpr int max_functions = 20;
    constexpr double first_instructions = 6000;  // about a second's work for a GPU compiler
    constexpr double min_instructions = 8;       // with fewer, the steps between the copies are most of the code
    std::optional<Success> best;
    int tried = 0;
    for (passes::Kernel& kernel : blow_up_.extract_functions(search_.best())) {
      const passes::Unit unit = blow_up_.find_unit(kernel);
      if (unit.instructions < min_instructions) continue;
      if (++tried > max_functions || (best && blow_up_.is_short_of_time())) break;
      auto success = show({std::move(kernel), unit, whole(first_instructions / unit.instructions)}, 2 * small_build);
      const double rate = success ? rate_when_larger(*success) : 0;
      if (rate <= min_rate_) continue;
      best = std::move(success);
      min_rate_ = rate;
      if (rate >= min_share_of_rate * blow_up_.original().rate()) break;
    }
    min_rate_ = lowest_rate();
    if (!best) return false;
    take(*best);
    search_ = blow_up_.new_search(best->scaled.kernel);
    return true;
  }

  // A pass whose time grows steeply can be too small to see in a small build, and yet come to hide the hot spot.
  double rate_when_larger(const Success& success) const {
    constexpr long scale = 3;
    Scaled scaled = success.scaled;
    scaled.copies = whole(static_cast<double>(scale * scaled.copies));
    const Seconds time = std::min(2.0 * scale * success.cost.time, blow_up_.baseline.limits.time);
    return blow_up_.build(scaled, {blow_up_.baseline.limits.memory, time}, false).hot.rate();
  }

  // Large kernels are slow to build, so the first cuts are judged by the estimate alone: they must keep enough
  // instructions, and as many for each token, so that what stays is the code that carries the cost.
  // If the hot spot does not survive that, the next attempt keeps more.
  void skip_to_small_scale() {
    for (Seconds aim = small_build; 2 * aim < time_; aim *= 3) {
      const double wanted = instructions_ * (aim / time_);
      Search search = blow_up_.new_search(search_.best());
      passes::Unit unit;
      double density = instructions_ / static_cast<double>(search.best().tokens.size());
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
      if (const auto success = show({search.best(), unit, 1}, 4 * aim)) {
        search_ = std::move(search);
        return take(*success);
      }
    }
  }

  bool try_kernel(const passes::Kernel& kernel, const passes::Unit& unit) {
    if (unit.instructions == 0) return false;
    // Too few copies cost a short build, and too many a long one, so the estimate is not trusted in full.
    const double copies = copies_ * std::pow(instructions_ / unit.instructions, 0.85);
    const bool is_small = copies_ > 1 || time_ < 2 * small_build;
    const auto success = show({kernel, unit, is_small ? whole(copies) : 1}, 2 * std::max(time_, small_build / 2));
    if (success) take(*success);
    misses_ += success ? 0 : 1;
    sizes_.push_back(success ? kernel.tokens.size() : search_.best().tokens.size());
    return success.has_value();
  }

  // Builds it, with more copies for as long as it is too cheap to tell.
  std::optional<Success> show(Scaled scaled, Seconds time) {
    constexpr int max_builds = 3;
    const double min_amount = min_measurable(blow_up_.resource());
    for (int builds = 0; builds < max_builds && scaled.unit.instructions > 0; ++builds) {
      scaled.copies = scaled.unit.statements.valid() ? scaled.copies : 1;
      const auto [copies, verdict, cost, spent] =
          blow_up_.build(scaled, {blow_up_.baseline.limits.memory, time}, false);
      if (verdict.outcome != oracle::Outcome::builds && !verdict.over_limit) break;
      if (cost.amount >= min_amount && cost.rate() >= min_rate_) return Success{std::move(scaled), cost};
      if (cost.amount >= min_amount && cost.rate() >= lowest_rate()) near_misses_.push_back({scaled, cost});

      const double room = 0.6 * time / std::max(spent, Seconds(0.01));
      const bool is_far = builds > 0 && cost.amount < min_amount / 2;
      if (room < 1.4 || cost.amount >= min_amount || is_far || !scaled.unit.statements.valid()) break;
      const double enough = 1.25 * min_amount / std::max(cost.amount, min_amount / 8);
      scaled.copies = whole(static_cast<double>(scaled.copies) * std::min(std::pow(room, 0.8), enough));
    }
    return std::nullopt;
  }

  void take(const Success& success) {
    // The next candidate should show half as much again as it must. Costs grow at most about as the square.
    const double correction = std::sqrt(1.5 * min_measurable(blow_up_.resource()) / success.cost.amount);
    copies_ = static_cast<double>(success.scaled.copies) * correction;
    time_ = success.cost.time * std::max(correction, copies_ < 1 ? 1.0 : 0.0);
    instructions_ = success.scaled.unit.instructions;
    if (!is_relaxed_) min_rate_ = std::max(min_rate_, min_share_of_rate * success.cost.rate());
    units_.push_back(success.scaled);
    blow_up_.on_success(success.scaled);
  }

  // Some costs do not grow with copies, such as that of a large table, or of a library that is linked in.
  bool is_repetition_futile() const {
    constexpr int enough = 8;
    return misses_ >= enough && std::ranges::all_of(units_, [](const Scaled& unit) { return unit.copies == 1; });
  }

  bool has_stalled() const {
    const std::size_t window = is_short() ? 10 : 20;
    return sizes_.size() > window && 20 * sizes_.back() > 19 * sizes_[sizes_.size() - 1 - window];
  }

  // The macros take some fifty tokens anyway, so the last few of the unit are not worth many builds.
  bool is_short() const { return search_.best().tokens.size() <= 120; }

  // Starts a new search with a lower least rate, from the smallest kernel that is known to have it. False at the end.
  bool relax() {
    if (is_short() || min_rate_ <= lowest_rate()) return false;
    min_rate_ = std::max(lowest_rate(), 0.7 * min_rate_);
    is_relaxed_ = true;
    passes::Kernel best = search_.best();
    for (const Success& success : near_misses_) {
      if (success.cost.rate() < min_rate_ || success.scaled.kernel.tokens.size() >= best.tokens.size()) continue;
      take(success);
      best = success.scaled.kernel;
    }
    search_ = blow_up_.new_search(std::move(best));
    sizes_.clear();
    return true;
  }

  // A cost that outgrows the others has less of a lead when it is small.
  double lowest_rate() const { return blow_up_.original().rate() / 3; }

  Search search_;
  const BlowUp& blow_up_;
  double min_rate_;
  bool is_relaxed_ = false;
  int misses_ = 0;
  // Of the best kernel: one copy's instructions, the copies that show the hot spot, and the time that they take.
  double instructions_;
  double copies_ = 1;
  Seconds time_;
  std::vector<Scaled> units_;
  std::vector<Success> near_misses_;  // they showed the hot spot, but at too low a rate
  std::vector<std::size_t> sizes_;    // of the best, after each candidate
};

}  // namespace

std::vector<Scaled> search_units(passes::Kernel kernel, const BlowUp& blow_up) {
  return UnitSearch(std::move(kernel), blow_up).run();
}

}  // namespace clshrink
