// clshrink on the fake driver, for what real ones do not do on demand.
#include <algorithm>

#include "test/support/fake_driver.h"
#include "test/support/shell.h"

namespace clshrink::test {
namespace {

namespace fs = std::filesystem;

struct FakeShell : UserShell {
  explicit FakeShell(const std::string& rules) {
    environment = fake_driver(rules);
    std::string text = "kernel void k(global int *p, int n) {\n";
    for (int line = 0; line < 20; ++line) {
      text += line == 5    ? "  barrier(1);\n"
              : line == 12 ? "  if (n) mem_fence(1);\n"
                           : "  p[n + " + std::to_string(line) + "] *= p[1] + n;\n";
    }
    write("k.cl", text + "}\n");
  }

  static Argv command(Argv flags = {}) {
    flags.insert(flags.begin(), {"reduce", "k.cl", "-o", "out", "-j", "1"});
    return flags;
  }
  nlohmann::json reduce(const Argv& flags = {}) const {
    clshrink(command(flags));
    return json("out/result.json");
  }
  std::string reduced() const { return read(*this / "out/reduced.cl"); }
  // Runs a shell line in which "$@" is the reduce command.
  ProcessResult around(const std::string& line) const {
    Argv words = command();
    words.insert(words.begin(), {"bash", "-c", line, "bash", in_build("clshrink")});
    return run(words);
  }
};

constexpr const char* both_calls = "void k() {\n  barrier(1);\n  mem_fence(1);\n}\n";

TEST_CASE("a driver's own out of memory past a size is reduced to near that size") {
  const FakeShell shell("out-of-memory tokens=100");
  const nlohmann::json result = shell.reduce();
  CHECK(result["outcome"] == "memory");
  CHECK(contains(shell.clshrink({"check", "out/reduced.cl"}, 1), "out of memory"));
  CHECK(result["after"]["tokens"] < 125);
  CHECK(result["builds"] < 80);
}

TEST_CASE("a failure at a limit keeps a margin, and its cost stands beside an empty kernel's") {
  const FakeShell shell("hog amount=1000");
  const nlohmann::json result = shell.reduce({"--max-memory", "120M"});
  CHECK(result["cost"]["memory_bytes"] > 1.01 * (120 << 20));
  CHECK(result["empty_cost"]["memory_bytes"] < (100 << 20));
  CHECK(result["after"]["tokens"] < 150);
}

TEST_CASE("a limit near an empty kernel's cost is refused, with both numbers") {
  const std::string refusal = FakeShell("hog amount=10000").clshrink(FakeShell::command({"--max-memory", "60M"}), 2);
  CHECK(contains(refusal, "--max-memory 60 MB is too close to the"));
}

TEST_CASE("check warns of such a limit, and of no other") {
  const FakeShell shell("hog amount=10000");
  CHECK(contains(shell.clshrink({"check", "k.cl", "--max-memory", "60M"}, 1),
                 "Warning: --max-memory 60 MB is too close"));
  CHECK_FALSE(contains(shell.clshrink({"check", "k.cl", "--max-memory", "400M"}, 1), "too close"));
}

TEST_CASE("what cures the input cures the result") {
  const FakeShell shell(
      "out-of-memory words=barrier,mem_fence cure=-cl-opt-disable; out-of-memory words=n without=barrier");
  CHECK(shell.reduce()["cure"] == Argv{"-cl-opt-disable"});
  shell.clshrink({"check", "out/reduced.cl", "--options=-cl-opt-disable"});
  CHECK(contains(shell.reduced(), "barrier"));
}

// Six controls in a row all fail once in 64 runs, and such a run cannot know that it was flaky.
TEST_CASE("a flaky failure is nearly always noticed, and then reduced as a steady one is") {
  constexpr int seeds = 10, steady_tokens = 16;
  int noticed = 0;
  for (int seed = 1; seed <= seeds; ++seed) {
    CAPTURE(seed);
    FakeShell shell("");
    shell.environment["FAKE_CL"] = "crash words=barrier,mem_fence rate=0.5 seed=" + std::to_string(seed) +
                                   " counter=" + (shell / "draws").string();
    const nlohmann::json result = shell.reduce({"--no-sandbox"});
    CHECK(result["after"]["tokens"] <= 1.5 * steady_tokens);
    if (result["reproduction_rate"] == 1) continue;
    ++noticed;
    CHECK(shell.reduced() == both_calls);
  }
  CHECK(noticed >= seeds - 1);
}

TEST_CASE("a failure that only a warm worker shows is never saved") {
  const FakeShell shell("crash words=barrier,mem_fence; crash after=1");
  shell.reduce();
  CHECK(shell.reduced() == both_calls);
}

TEST_CASE("another failure is not taken for ours, and is kept") {
  const FakeShell shell("crash words=barrier,mem_fence; assert without=empty");
  const nlohmann::json result = shell.reduce();
  CHECK(shell.reduced() == both_calls);
  REQUIRE(result["other_failures"].size() == 1);
  const std::string other =
      shell.clshrink({"check", "out" / fs::path(result["other_failures"][0]["kernel"].get<std::string>())}, 1);
  CHECK(contains(other, result["other_failures"][0]["signature"].get<std::string>()));
}

TEST_CASE("the same number of jobs gives the same result, and resumes what fewer began") {
  const FakeShell fresh("crash words=barrier,mem_fence; spin amount=20");
  const nlohmann::json expected = fresh.reduce({"-j", "3"});
  const FakeShell shell("crash words=barrier,mem_fence; spin amount=20");
  shell.reduce({"--budget", "1ms"});
  const nlohmann::json result = shell.reduce({"-j", "3"});
  CHECK(result["history"] == expected["history"]);
  CHECK(shell.reduced() == fresh.reduced());
  CHECK(result["builds"] ==
        std::ranges::count(read(shell / "out/journal.jsonl"), '\n') + result["unused_builds"].get<int>());
}

TEST_CASE("a stopped run resumes without repeating a build, and needs nothing but its folder") {
  const int builds = FakeShell("crash words=barrier,mem_fence").reduce()["builds"];
  const FakeShell shell("crash words=barrier,mem_fence");
  CHECK(shell.reduce({"--budget", "1ms"})["status"] == "stopped");
  shell.clshrink({"check", "out/reduced.cl"}, 1);
  fs::remove(shell / "k.cl");
  const nlohmann::json result = shell.reduce();
  const int used = result["builds"].get<int>() - result["unused_builds"].get<int>();
  CHECK(used <= builds + 1);  // the one that confirmed the kernel at the stop
  CHECK(shell.reduced() == both_calls);

  const std::string journal = read(shell / "out/journal.jsonl");
  CHECK(contains(shell.clshrink(FakeShell::command()), both_calls));
  CHECK(read(shell / "out/journal.jsonl") == journal);
}

TEST_CASE("a signal ends the run with a kernel that fails, and its folder is locked until then") {
  FakeShell shell("crash words=barrier,mem_fence; hang words=k");
  const auto ended =
      shell.around(R"("$@" & until [ -e out/reduced.cl ]; do sleep 0.05; done; "$@"; kill -TERM $!; wait $!)");
  CHECK(ended.code == 128 + 15);
  CHECK(contains(ended.output, "in use"));
  shell.clshrink({"check", "out/reduced.cl"}, 1);
  CHECK(shell.json("out/result.json")["status"] == "stopped");
}

TEST_CASE("a full disk loses nothing") {
  const FakeShell shell("crash words=barrier,mem_fence");
  const auto ended = shell.around(R"(ulimit -f 12; exec "$@")");
  CHECK(ended.code == 2);
  CHECK(contains(ended.output, "Free some space"));
  shell.clshrink({"check", "out/reduced.cl"}, 1);
  shell.reduce();
  CHECK(shell.reduced() == both_calls);
}

TEST_CASE("a folder that holds another reduction, or a newer format, is refused") {
  const FakeShell shell("crash words=barrier");
  shell.reduce({"--budget", "1ms"});
  CHECK(contains(shell.clshrink(FakeShell::command({"--options=-w"}), 2), "other build options"));
  shell.write("k.cl", "kernel void other() { barrier(1); }");
  CHECK(contains(shell.clshrink(FakeShell::command(), 2), "another reduction"));
  shell.write("out/result.json", R"({"format": 99})");
  CHECK(contains(shell.clshrink(FakeShell::command(), 2), "newer clshrink"));
}

}  // namespace
}  // namespace clshrink::test
