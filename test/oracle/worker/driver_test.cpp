// The worker against a driver that misbehaves on demand.
#include <csignal>
#include <thread>

#include "oracle/compilers/device.h"
#include "test/oracle/builds.h"

namespace clshrink::test {
namespace {

const Build warm{plain_kernel, {}, ample, false};
const Build cold{plain_kernel, {}, ample, true};

}  // namespace

TEST_CASE("each way for a driver to fail has its outcome and signature") {
  const auto [rules, signature] = GENERATE(table<std::string, std::string>({
      {"out-of-memory tokens=10", "memory: out of memory."},
      {"internal-error words=fill,data", "internal-error: Internal Error."},
      {"log", "internal-error: CL_BUILD_PROGRAM_FAILURE (-11)"},
      {"crash", "crash: SIGSEGV in libfake-driver.so+0x"},
      {"overflow", "crash: SIGSEGV from a stack overflow in libfake-driver.so+0x"},
      {"assert", "internal-error: assertion `tokens < 0"},
      {"exit", "crash: exit status 0, with no message"},
      {"trapped", "internal-error: IGC: Internal Compiler Error: Segmentation violation in libfake-driver.so+0x"},
      {"hang", "time: over the limit"},
      {"spin", "time: over the limit"},
      {"flood", "time: over the limit"},
      {"hog", "memory: over the limit"},
      {"context", "internal-error at context: CL_OUT_OF_HOST_MEMORY (-6)"},
      {"stall", "time at context: over the limit"},
  }));
  Oracle oracle(fake(rules));
  const bool endless = signature.starts_with("time");
  const Build build{plain_kernel, {}, {megabytes(60), endless ? 100ms : 60s}, false};
  const Verdict verdict = oracle.build(build);
  CHECK(to_string(verdict.signature).substr(0, signature.size()) == signature);
  CHECK(verdict.over_limit == signature.ends_with("over the limit"));
  CHECK(verdict.log.size() < 300'000);
  if (!endless) CHECK(oracle.build(build).signature == verdict.signature);
}

TEST_CASE("a cold build gets a process that has built nothing") {
  Oracle oracle(fake("internal-error after=1"));
  CHECK(oracle.facts().at("device") == "Fake GPU");
  CHECK_FALSE(oracle.build(warm).warm);
  const Verdict second = oracle.build(warm);
  CHECK(second.warm);
  CHECK(second.outcome == Outcome::internal_error);
  const Verdict third = oracle.build(cold);
  CHECK_FALSE(third.warm);
  CHECK(third.outcome == Outcome::builds);
}

TEST_CASE("a process is replaced after a crash, even one that it survived") {
  Oracle oracle(fake(GENERATE("crash words=bad", "trapped words=bad")));
  oracle.build(warm);
  CHECK(oracle.build({"int bad;", {}, ample, false}).warm);
  CHECK_FALSE(oracle.build(warm).warm);
}

TEST_CASE("a leak is not blamed on a kernel") {
  Oracle oracle(fake("leak amount=20000"));
  int warm_builds = 0;
  for (int i = 0; i < 12; ++i) {
    const Verdict verdict = oracle.build({plain_kernel, {}, {megabytes(100), 60s}, false});
    CHECK(verdict.outcome == Outcome::builds);
    warm_builds += verdict.warm ? 1 : 0;
  }
  CHECK(warm_builds > 5);
}

TEST_CASE("a warm build is charged only its own peak") {
  Oracle oracle(fake("hog words=big amount=30000"));
  CHECK(oracle.build({"int big;", {}, ample, false}).cost.memory > megabytes(85));
  const Verdict next = oracle.build({plain_kernel, {}, {megabytes(80), 60s}, false});
  CHECK(next.outcome == Outcome::builds);
}

TEST_CASE("a process that the driver leaves behind ends with the oracle") {
  const Verdict verdict = build_once(fake("fork"));
  REQUIRE(verdict.log.starts_with("forked "));
  CHECK_FALSE(is_running(std::stoi(verdict.log.substr(7))));
}

TEST_CASE("a seeded flaky driver fails in the same builds every time") {
  const auto outcomes = [] {
    const Folder folder;
    Target target = fake("log rate=0.5 seed=3 counter=" + (folder / "counter").string());
    target.sandbox = false;
    Oracle oracle(target);
    std::string marks;
    while (marks.size() < 20) marks += oracle.build(cold).outcome == Outcome::builds ? '.' : 'F';
    return marks;
  };
  const std::string first = outcomes();
  CHECK(first == outcomes());
  CHECK((contains(first, "F.") && contains(first, ".F")));
}

TEST_CASE("a link and a launch are tried only when asked for, and are stages of their own") {
  Target target = fake("link words=fill; enqueue words=fill");
  CHECK(build_once(target).outcome == Outcome::builds);
  target.launch = Launch{"renamed", {64}, {8}};
  CHECK(to_string(build_once(target).signature) == "resource-limit at launch: CL_OUT_OF_RESOURCES (-5)");
  target.link_options = Argv{};
  CHECK(to_string(build_once(target).signature) == "internal-error at link: the linker has failed.");
}

TEST_CASE("a library that breaks the driver fails the context, which a missing device does not") {
  Target target = fake("");
  target.environment["LD_PRELOAD"] = rival_library();
  CHECK(build_once(target).stage == "context");
  CHECK(contains(message_of<UnusableTarget>([] { build_once(fake("gone")); }), "no OpenCL device"));
}

TEST_CASE("a device is chosen by index or by part of any of its names") {
  Target target = fake("");
  for (const char* name : {"0", "fake gpu", "VENDOR"}) {
    target.compiler = Device{name};
    CHECK(build_once(target).outcome == Outcome::builds);
  }
  target.compiler = Device{"1"};
  CHECK(contains(message_of<UnusableTarget>([&] { build_once(target); }), "0  Fake GPU"));
}

TEST_CASE("a stop ends a hanging build, and the oracle goes on afterwards") {
  Oracle oracle(fake("hang words=bad"));
  std::stop_source stop;
  const std::jthread stopper([&] {
    std::this_thread::sleep_for(100ms);
    stop.request_stop();
  });
  CHECK_THROWS_AS(oracle.build({"int bad;", {}, ample}, stop.get_token()), Interrupted);
  CHECK(oracle.build(warm).outcome == Outcome::builds);
}

TEST_CASE("oracles in threads that block signals do not disturb each other") {
  std::vector<int> right(4);
  {
    std::vector<std::jthread> threads;
    for (int& count : right)
      threads.emplace_back([&count] {
        sigset_t all;
        sigfillset(&all);
        pthread_sigmask(SIG_BLOCK, &all, nullptr);
        for (int i = 0; i < 3; ++i) {
          count += build_once(fake("crash")).outcome == Outcome::crash ? 1 : 0;
          count += build_once(shell("kill -TERM $$")).signature.message == "SIGTERM" ? 1 : 0;
        }
      });
  }
  CHECK(right == std::vector<int>(4, 6));
}

}  // namespace clshrink::test
