#include "reducer/builds/build_pool.h"

#include <atomic>
#include <latch>

#include "oracle/base/errors.h"
#include "test/support/catch.h"

namespace clshrink::test {
namespace {

using oracle::Build;
using oracle::Verdict;

[[noreturn]] void hang(const std::stop_token& stop) {
  while (!stop.stop_requested()) std::this_thread::yield();
  throw oracle::Interrupted();
}

TEST_CASE("a guess is built beside the needed build, and its verdict is given out once") {
  std::latch both(2);
  std::atomic<int> calls = 0;
  Builders builders(2, [&](unsigned /*job*/, const Build& build, const std::stop_token& /*stop*/) {
    if (++calls <= 2) both.arrive_and_wait();
    return Verdict{.message = build.source};
  });
  CHECK(builders.build({"first"}, {}, guess_of({"second"})).message == "first");
  CHECK(builders.unused() == 1);
  CHECK(builders.build({"second"}, {}).message == "second");
  CHECK(calls == 2);
  CHECK(builders.unused() == 0);
  builders.build({"second"}, {});
  CHECK(calls == 3);
}

TEST_CASE("a wrong guess holds nothing up, and never stands in for a cold build") {
  std::latch both(2);
  Builders builders(2, [&](unsigned /*job*/, const Build& build, const std::stop_token& stop) {
    if (build.source == "first" || !build.cold) both.arrive_and_wait();
    if (!build.cold) hang(stop);
    return Verdict{.message = build.source};
  });
  builders.build({"first"}, {}, guess_of({.source = "second", .cold = false}));
  CHECK(builders.build({"second"}, {}).message == "second");
  CHECK(builders.unused() == 1);
}

TEST_CASE("jobs that do not fit in memory are never used") {
  std::atomic<unsigned> other_jobs = 0;
  Builders builders(4, [&](unsigned job, const auto&... /*build*/) {
    other_jobs += job;
    return Verdict{};
  });
  builders.use_at_most(1);
  builders.build({"first"}, {}, guess_of({"guessed"}));
  builders.build({"second"}, {});
  CHECK(builders.unused() == 0);
  CHECK(other_jobs == 0);
}

TEST_CASE("after a stop or an error, the jobs are free for the last check") {
  const std::stop_source source;
  Builders builders(1, [&](unsigned /*job*/, const Build& build, const std::stop_token& stop) {
    if (build.source == "unusable") throw oracle::UnusableTarget("gone");
    if (build.source == "stopped" && source.request_stop()) hang(stop);
    return Verdict{.message = build.source};
  });
  CHECK_THROWS_AS(builders.build({"stopped"}, source.get_token()), oracle::Interrupted);
  CHECK_THROWS_AS(builders.build({"unusable"}, {}), oracle::UnusableTarget);
  CHECK(builders.build({"last"}, {}).message == "last");
}

}  // namespace
}  // namespace clshrink::test
