// A worker behind a command. test/remote does the same with ssh and Wine.
#include "oracle/client/process.h"
#include "test/oracle/builds.h"

namespace clshrink::test {
namespace {

// In `script`, "$0" is the real worker.
Target behind(const std::string& script, Target target = fake("")) {
  target.worker = {"bash", "-c", script, own_file("clshrink-worker")};
  return target;
}

std::string refusal(const std::string& script) {
  return message_of<UnusableTarget>([&] { build_once(behind(script)); });
}

}  // namespace

TEST_CASE("a login banner does no harm") {
  CHECK(build_once(behind("echo Welcome; echo warning >&2; exec \"$0\"", fake("crash"))).outcome == Outcome::crash);
}

TEST_CASE("a worker that cannot serve is refused, with the reason") {
  CHECK(contains(refusal("echo clshrink-worker protocol 99"), "speaks protocol 99"));
  CHECK(contains(refusal("echo 'Permission denied (publickey)' >&2"), "Permission denied (publickey)"));
  CHECK(contains(refusal("exit 7"), "It exited with status 7."));
  CHECK(contains(refusal("kill -KILL $$"), "It was ended by SIGKILL."));
  CHECK(contains(refusal(R"(printf 'clshrink-worker protocol 2\r\n')"), "garbled"));
  CHECK(contains(refusal("echo clshrink-worker protocol 2; read -rn1; echo some text"), "garbled"));
  CHECK(contains(refusal("echo clshrink-worker protocol 2; read -rn1; kill -SEGV $$"),
                 "connection to the worker was lost"));
}

TEST_CASE("a connection that fails once is made again") {
  const std::string mishap = GENERATE("echo clshrink-worker protocol 2", "exit 1");
  const Folder folder;
  const std::string first_time = "mkdir " + (folder / "once").string() + " 2>/dev/null";
  const Target target = behind("if " + first_time + "; then " + mishap + "; else exec \"$0\"; fi");
  CHECK(build_once(target).outcome == Outcome::builds);
}

}  // namespace clshrink::test
