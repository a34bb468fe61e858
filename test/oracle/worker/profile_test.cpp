// Sampling a compiler's stack.
#include <algorithm>

#include "test/oracle/builds.h"

namespace clshrink::test {
namespace {

Verdict profile_once(const std::string& script, const Limits& limits = ample) {
  return Oracle(shell(script)).build({.source = plain_kernel, .limits = limits, .profiled = true});
}

const std::string keep_busy = "for ((i = 0; i < 100000; i++)); do :; done; ";

}  // namespace

TEST_CASE("a profile shows the busy process behind a shell") {
  const Verdict verdict = profile_once("sha256sum /dev/zero; exit", {megabytes(2000), 500ms});
  REQUIRE(verdict.profile.samples.size() > 5);
  const auto is_in_program = [&](std::size_t index) {
    return verdict.profile.frames[index].place.starts_with("sha256sum+0x");
  };
  CHECK(std::ranges::any_of(verdict.profile.samples.back().stack, is_in_program));
}

TEST_CASE("a build has no profile unless it asks for one") {
  CHECK(build_once(shell(keep_busy)).profile.samples.empty());
}

TEST_CASE("sampling does not change how a compiler ends") {
  for (const std::string ending : {"exit 0", "exit 3", "kill -SEGV $$", "kill -KILL $$"}) {
    const Verdict plain = build_once(shell(keep_busy + ending)), sampled = profile_once(keep_busy + ending);
    CHECK(sampled.outcome == plain.outcome);
    CHECK(sampled.signature == plain.signature);
  }
}

TEST_CASE("sampling loses no signal") {
  const Verdict verdict =
      profile_once("trap '((n++))' USR1; for ((i = 0; i < 50000; i++)); do kill -USR1 $$; done; echo $n");
  CHECK(verdict.log == "50000\n");
}

}  // namespace clshrink::test
