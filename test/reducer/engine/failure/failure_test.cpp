#include "oracle/compilers/command.h"
#include "oracle/compilers/script.h"
#include "reducer/engine/blow_up/measure/growth_law.h"
#include "reducer/engine/blow_up/measure/likeness.h"
#include "reducer/engine/blow_up/measure/runaway.h"
#include "reducer/engine/failure/flakiness.h"
#include "reducer/engine/failure/tester.h"
#include "test/support/catch.h"
#include "test/support/fixtures.h"

namespace clshrink::test {
namespace {

using oracle::Outcome;
using oracle::Verdict;

TEST_CASE("a build is far beyond the usual only if healthy files of its size cost much less") {
  const auto cost = [](std::uint64_t megabytes, double seconds) { return Cost{{megabytes << 20}, Seconds(seconds)}; };
  constexpr std::size_t with_thrust = 5'000'000, kernel_alone = 13'000;
  CHECK_FALSE(is_far_beyond_usual(cost(800, 12), with_thrust, cost(185, 0.5)));
  CHECK_FALSE(is_far_beyond_usual(cost(800, 60), with_thrust, cost(185, 2)));
  CHECK(is_far_beyond_usual(cost(800, 60), with_thrust, cost(185, 0.5)));
  CHECK(is_far_beyond_usual(cost(300, 12), kernel_alone, cost(185, 0.5)));
  CHECK(is_far_beyond_usual(cost(610, 6), kernel_alone, cost(146, 0.2)));
}

Verdict crash_in(const std::string& frame) {
  return {.outcome = Outcome::crash, .signature = {Outcome::crash, "", "SIGSEGV", {frame}}};
}

const Verdict over_memory_limit{.outcome = Outcome::memory,
                                .signature = {Outcome::memory, "", "over the limit"},
                                .over_limit = true,
                                .cost = {{100 << 20}}};

TEST_CASE("a crash is shown by the same crash alone") {
  const auto failure = failure_of({}, crash_in("fold"));
  CHECK(failure->is_shown_by(crash_in("fold")));
  CHECK_FALSE(failure->is_shown_by(crash_in("unroll")));
  CHECK_FALSE(failure->is_shown_by({}));
  CHECK(failure->headline({}) == "SIGSEGV in fold");
}

TEST_CASE("a place where a failing kernel also crashes counts as the same failure") {
  const Folder folder;
  // It crashes first in `other`, and from then on in the function that the kernel names.
  const std::string script = R"sh(place=$(cat "$1"); [ -e "$0/seen" ] || place=other; touch "$0/seen"
    echo "cc($place+0x1) [0x123456]"; kill -SEGV $$)sh";
  Runner runner({.compiler = oracle::Command{{"sh", "-c", script, folder.path(), "{}"}}, .sandbox = false});
  Baseline baseline{.failure = failure_of({}, crash_in("fold"))};
  baseline.limits = baseline.with_margin = {{1 << 30}, Seconds(60)};
  baseline.rate = {1, 1};
  FailureTester tester(runner, baseline, {});
  REQUIRE(tester.confirm("fold", {}).shown);
  CHECK_FALSE(tester.baseline().rate.is_flaky());
  CHECK(tester.try_candidate("other", {}).shown);
  CHECK_FALSE(tester.try_candidate("third", {}).shown);
}

TEST_CASE("a kernel with a mistake of its own is not built again to confirm it") {
  Baseline baseline{.failure = failure_of({}, crash_in("fold"))};
  baseline.limits = baseline.with_margin = {{1 << 30}, Seconds(60)};
  baseline.rate = {1, 1};
  Runner runner([](auto&&...) { return Verdict{.outcome = Outcome::source_error}; }, baseline.limits);
  CHECK_FALSE(FailureTester(runner, baseline, {}).confirm("endless", {}).shown);
  CHECK(runner.new_builds() == 1);
}

TEST_CASE("a script's reproducer exits with 0, unless the script crossed a limit") {
  const oracle::Target script{oracle::Script{"test.sh"}};
  CHECK(failure_of(script, {.outcome = Outcome::internal_error})->reproducer_exits_with_0());
  CHECK_FALSE(failure_of(script, over_memory_limit)->reproducer_exits_with_0());
}

// A build at its limit. One sample after another falls in the pass of each letter, under a pass manager.
Verdict hog_in(const std::string& passes, Outcome outcome) {
  Verdict verdict{.outcome = outcome,
                  .signature = {outcome, "", "over the limit"},
                  .over_limit = true,
                  .cost = {{1000 << 20}, Seconds(10)}};
  verdict.profile.frames = {
      {"libcc.so+0x10 (main)", "main"}, {"libcc.so+0x20 (manager)", "manager"}, {"libc.so.6+0x30 (malloc)", "malloc"}};
  for (char pass = 'a'; pass <= 'f'; ++pass) {
    verdict.profile.frames.push_back({std::string("libcc.so+0x") + pass + "0040 (pass)", {pass}});
    verdict.profile.samples.push_back({Seconds(0.001), {}, {verdict.profile.frames.size() - 1, 1, 0}});
  }
  for (std::size_t at = 0; at < 1000; ++at)
    verdict.profile.samples.push_back({Seconds(0.01), {1 << 20}, {2, 3U + passes[at / 2 % passes.size()] - 'a', 1, 0}});
  return verdict;
}

std::shared_ptr<const Failure> failure_in(Verdict input) {
  input.footprint = footprint_of(input, failure_of({}, input)->resource(), {});
  return failure_of({}, input);
}

TEST_CASE("a blow-up is shown by a build that spends its cost in the same passes") {
  const Outcome outcome = GENERATE(Outcome::memory, Outcome::time);
  const auto failure = failure_in(hog_in("aabc", outcome));
  CHECK(failure->is_shown_by(hog_in("abc", outcome)));
  CHECK(failure->is_shown_by(hog_in("aab", outcome)));
  // The slowest pass alone is not enough, nor is the pass manager that all share.
  CHECK_FALSE(failure->is_shown_by(hog_in("a", outcome)));
  CHECK_FALSE(failure->is_shown_by(hog_in("def", outcome)));
  Verdict idle = hog_in("a", outcome);
  idle.profile.samples.clear();
  CHECK_FALSE(failure->is_shown_by(idle));
}

TEST_CASE("the hot spot is the pass with the most cost") {
  const HotSpot spot = find_hot_spot(hog_in("aabc", Outcome::time), Resource::time, {});
  CHECK(spot.stack ==
        std::vector<std::string>{"libcc.so+0xa0040 (pass)", "libcc.so+0x20 (manager)", "libcc.so+0x10 (main)"});
  CHECK(std::abs(spot.share - 0.5) < 0.01);
}

TEST_CASE("--blow-up reduces what hurts more") {
  const auto resource_of = [](std::uint64_t megabytes, double seconds) {
    return find_runaway({.cost = {{megabytes << 20}, Seconds(seconds)}}, {{100 << 20}}).value_or(Runaway()).resource;
  };
  CHECK(resource_of(690, 100) == Resource::time);
  CHECK(resource_of(720, 15) == Resource::memory);
  CHECK(resource_of(450, 11) == Resource::time);
  CHECK(resource_of(3000, 12) == Resource::memory);
}

TEST_CASE("a law is fitted to the rows that finished and stand above the noise, if they are far enough apart") {
  GrowthLaw law;
  const auto add = [&](long copies, double seconds, bool is_stopped) {
    law.rows.push_back({copies, "", {{}, Seconds(seconds)}, is_stopped});
  };
  add(1, 0.2, false), add(10, 1, false), add(12, 1.44, false);
  CHECK_FALSE(exponent_of(law));
  add(20, 4, false), add(160, 20, true);
  CHECK(contains(in_words(law), "size^2.0"));
}

TEST_CASE("a cost that bends upwards gets the law of its largest sizes") {
  GrowthLaw law;
  for (const auto& [copies, seconds] : {std::pair{1, 1.0}, {2, 1.2}, {4, 2.0}, {8, 32.0}})
    law.rows.push_back({copies, "", {{}, Seconds(seconds)}});
  CHECK(contains(in_words(law), "size^4.0"));
}

TEST_CASE("one miss makes a crash flaky, and at a limit only a second one far below it does") {
  Rate of_crash{1, 1}, at_limit{1, 1};
  of_crash.add_miss(*failure_of({}, crash_in("fold")), {});
  CHECK(of_crash.builds_to_be_sure() == 8);

  const auto limit = failure_of({}, over_memory_limit);
  for (const std::uint64_t megabytes : {90, 10, 90}) at_limit.add_miss(*limit, {{megabytes << 20}});
  CHECK_FALSE(at_limit.is_flaky());
  at_limit.add_miss(*limit, {{10 << 20}});
  CHECK(at_limit.is_flaky());
}

}  // namespace
}  // namespace clshrink::test
