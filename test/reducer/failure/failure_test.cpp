#include "reducer/failure/flakiness.h"
#include "test/support/catch.h"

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
  const oracle::Target script{oracle::Script{}};
  CHECK(failure_of(script, {.outcome = Outcome::internal_error})->reproducer_exits_with_0());
  CHECK_FALSE(failure_of(script, over_memory_limit)->reproducer_exits_with_0());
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
