#include "oracle/compilers/script.h"
#include "reducer/failure/flakiness.h"
#include "reducer/failure/tester.h"
#include "test/support/catch.h"
#include "test/support/fixtures.h"

namespace clshrink::test {
namespace {

using oracle::Outcome;
using oracle::Verdict;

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

TEST_CASE("a script's reproducer exits with 0, unless the script crossed a limit") {
  const oracle::Target script{oracle::Script{"test.sh"}};
  CHECK(failure_of(script, {.outcome = Outcome::internal_error})->reproducer_exits_with_0());
  CHECK_FALSE(failure_of(script, over_memory_limit)->reproducer_exits_with_0());
}

// A build at its limit, whose samples all have this stack, innermost first.
Verdict hog_in(const std::vector<std::string>& stack, Outcome outcome) {
  Verdict verdict{.outcome = outcome,
                  .signature = {outcome, "", "over the limit"},
                  .over_limit = true,
                  .cost = {{1000 << 20}, Seconds(10)}};
  oracle::Profile::Sample sample{Seconds(0.1), {10 << 20}};
  for (const std::string& name : stack) {
    sample.stack.push_back(verdict.profile.frames.size());
    verdict.profile.frames.push_back({name + "+0x1", name});
  }
  verdict.profile.samples.assign(100, sample);
  return verdict;
}

std::shared_ptr<const Failure> failure_in(Verdict input) {
  const HotSpot spot = find_hot_spot(input, failure_of({}, input)->resource(), {});
  input.signature.hot_spot = spot.stack;
  input.hot_share = whole_share(spot, input.profile);
  return failure_of({}, input);
}

TEST_CASE("a hog that is hot elsewhere is another failure") {
  const Outcome outcome = GENERATE(Outcome::memory, Outcome::time);
  const auto failure = failure_in(hog_in({"liveness", "allocate", "passes", "main"}, outcome));
  REQUIRE(failure->hot_spot().stack.front() == "liveness+0x1");
  CHECK(failure->is_shown_by(hog_in({"grow", "liveness", "allocate", "passes", "main"}, outcome)));
  CHECK_FALSE(failure->is_shown_by(hog_in({"number_values", "passes", "main"}, outcome)));
}

TEST_CASE("where time is spread over many passes, the hot spot is the slowest, and no less of it will do") {
  // One sample after another falls in the pass of each letter.
  const auto spread_over = [](const std::string& passes) {
    Verdict verdict = hog_in({"run", "main"}, Outcome::time);
    for (const char pass : passes) verdict.profile.frames.push_back({pass + std::string("+0x1"), {pass}});
    for (std::size_t at = 0; at < verdict.profile.samples.size(); ++at)
      verdict.profile.samples[at].stack = {2 + at % passes.size(), 0, 1};
    return verdict;
  };
  const auto failure = failure_in(spread_over("abcadeafgh"));
  CHECK(failure->hot_spot().stack.front() == "a+0x1");
  CHECK(failure->is_shown_by(spread_over("abc")));
  CHECK(failure->is_shown_by(spread_over("a")));
  CHECK_FALSE(failure->is_shown_by(spread_over("b")));
  CHECK_FALSE(failure->is_shown_by(spread_over("abcdefgh")));
  Verdict idle = spread_over("a");
  idle.profile.samples.resize(GENERATE(0, 1));
  CHECK_FALSE(failure->is_shown_by(idle));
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

TEST_CASE("a result that is slower than the input gets its time") {
  const Cost slow{over_memory_limit.cost.memory, Seconds(50)};
  const auto compiler = [&](unsigned /*slot*/, const oracle::Build& build, const std::stop_token& /*stop*/) {
    return build.limits.time > slow.cpu_time ? over_memory_limit : Verdict{.outcome = Outcome::time};
  };
  Runner runner(compiler, {});
  const Baseline baseline{.failure = failure_of({}, over_memory_limit),
                          .rate = {1, 1},
                          .limits = {slow.memory, Seconds(40)},
                          .users_time_limit = Seconds(60)};
  FailureTester tester(runner, baseline, parse_options("-DA -DB"));
  tester.allow_time_for(slow);
  CHECK(tester.baseline().limits.time == Seconds(60));
  CHECK(tester.try_variant("", {}, {}));
}

}  // namespace
}  // namespace clshrink::test
