// Growing a unit back, on a model of a compiler whose memory is linear in the copies.
#include "reducer/blow_up/regrowth.h"

#include "reducer/blow_up/repetition.h"
#include "test/support/catch.h"

namespace clshrink::test {
namespace {

constexpr std::uint64_t limit_in_megabytes = 500;

oracle::Verdict build_that_needs(std::uint64_t megabytes) {
  oracle::Verdict verdict{.cost = {{std::min(megabytes, limit_in_megabytes) << 20}, Seconds(1)}};
  verdict.over_limit = megabytes >= limit_in_megabytes;
  if (verdict.over_limit) verdict.signature.outcome = verdict.outcome = oracle::Outcome::memory;
  return verdict;
}

// Of units with these numbers of tokens, in the order that the search found them.
std::optional<Regrown> grow(const std::vector<std::size_t>& sizes,
                            const std::function<std::uint64_t(const Scaled&)>& megabytes_of) {
  std::vector<Scaled> units;
  units.reserve(sizes.size());
  for (const std::size_t tokens : sizes)
    units.push_back({{std::vector<passes::Token>(tokens)}, {.statements = {0, 1}}, 32});
  const Baseline baseline{.failure = failure_of({}, build_that_needs(limit_in_megabytes)),
                          .users_time_limit = Seconds(60)};
  const auto build = [&](const ScaledBuild& wanted, const ScaledGuess& /*guess*/) {
    const oracle::Verdict verdict = build_that_needs(megabytes_of(wanted.scaled));
    return Measurement{wanted.scaled.copies, verdict, {static_cast<double>(verdict.cost.memory.count), Seconds(1)}};
  };
  return grow_back(units, {.baseline = baseline, .build = build, .is_cured = [](const Scaled&) { return true; }});
}

TEST_CASE("the smallest unit is grown to a little over the limit, and gets a law") {
  const auto regrown = grow({120, 24}, copies_in_all);
  REQUIRE(regrown);
  CHECK(regrown->scaled.kernel.tokens.size() == 24);
  CHECK(regrown->scaled.form == Scaled::Form::loop);
  CHECK(regrown->scaled.copies >= 500);
  CHECK(regrown->scaled.copies < 650);
  CHECK(regrown->law.rows.size() >= 5);
}

TEST_CASE("where the compiler declines to unroll a long loop, macros repeat a short one") {
  const auto regrown = grow({24}, [](const Scaled& scaled) { return scaled.copies > 100 ? 1 : copies_in_all(scaled); });
  REQUIRE(regrown);
  CHECK(regrown->scaled.form == Scaled::Form::macros_of_loops);
}

TEST_CASE("where no small unit grows, the first is tried, though it is not much larger") {
  const auto only_first_grows = [](const Scaled& scaled) {
    return scaled.kernel.tokens.size() == 120 ? copies_in_all(scaled) : 1;
  };
  const auto regrown = grow({120, 88, 79, 53, 33, 24}, only_first_grows);
  REQUIRE(regrown);
  CHECK(regrown->scaled.kernel.tokens.size() == 120);
  CHECK_FALSE(grow({88, 24}, only_first_grows));
}

TEST_CASE("a size that crosses a limit on time by luck is no result") {
  oracle::Verdict too_slow{.cost = {{}, Seconds(10)}};
  too_slow.signature.outcome = too_slow.outcome = oracle::Outcome::time;
  too_slow.over_limit = true;
  const Baseline baseline{.failure = failure_of({}, too_slow)};
  const auto grow_with = [&](int slow_builds) {
    const auto build = [&](const ScaledBuild& wanted, const ScaledGuess& /*guess*/) {
      return Measurement{wanted.scaled.copies, slow_builds-- > 0 ? too_slow : oracle::Verdict{}};
    };
    return grow_back({{{std::vector<passes::Token>(24)}, {.statements = {0, 1}}, 32}},
                     {.baseline = baseline, .build = build, .is_cured = [](const Scaled&) { return true; }});
  };
  CHECK_FALSE(grow_with(1));
  CHECK(grow_with(2));
}

}  // namespace
}  // namespace clshrink::test
