#include <netinet/in.h>
#include <sys/socket.h>

#include <csignal>
#include <fstream>
#include <future>

#include "oracle/client/process.h"
#include "oracle/compilers/script.h"
#include "oracle/worker/system/linux/descriptor.h"
#include "test/oracle/builds.h"

namespace clshrink::test {
namespace {

namespace fs = std::filesystem;

bool lacks_sandbox() { return skipped_unless(missing_protections({}).empty(), "this system has no full sandbox"); }

Target unconfined(Target target) {
  target.sandbox = false;
  return target;
}

// Listens on a free port of the loopback address, and returns the port.
int listen_on_loopback(const worker::Descriptor& socket) {
  sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
  socklen_t size = sizeof address;
  REQUIRE(bind(socket.get(), reinterpret_cast<sockaddr*>(&address), size) == 0);
  REQUIRE(listen(socket.get(), 4) == 0);
  REQUIRE(getsockname(socket.get(), reinterpret_cast<sockaddr*>(&address), &size) == 0);
  return ntohs(address.sin_port);
}

}  // namespace

TEST_CASE("a compiler reads anywhere, and writes only in its folder") {
  if (lacks_sandbox()) return;
  const Folder folder;
  const fs::path mine = folder.write("mine", "text");
  const std::string there = "cd " + folder.path().string() + " && ";
  CHECK(build_once(shell("mkdir a && echo x >a/f && mv a/f g && echo x >/dev/null && " + there + "cat mine")).log ==
        "text");
  for (const char* harm :
       {"echo x >>mine", ": >mine", "rm mine", "mv mine other", "touch new", "mkdir new", "ln mine $TMPDIR"})
    CHECK(build_once(shell(there + harm)).outcome != Outcome::builds);
  CHECK(read(mine) == "text");
  CHECK(std::distance(fs::directory_iterator(folder.path()), {}) == 1);
  CHECK(build_once(unconfined(shell(there + "touch new"))).outcome == Outcome::builds);
}

TEST_CASE("a compiler may name its threads, as NVIDIA's does") {
  CHECK(build_once(shell("echo -n name >/proc/self/task/$$/comm")).outcome == Outcome::builds);
}

TEST_CASE("a compiler has no network, and a test script keeps it") {
  if (lacks_sandbox()) return;
  const worker::Descriptor listener(socket(AF_INET, SOCK_STREAM, 0));
  const std::string port = std::to_string(listen_on_loopback(listener));
  const std::string connect = ": >/dev/tcp/127.0.0.1/" + port;
  CHECK(contains(build_once(shell(connect)).log, "Permission denied"));
  CHECK(build_once(unconfined(shell(connect))).outcome == Outcome::builds);

  const Folder folder;
  const fs::path script = folder.write("test.sh", "#!/bin/bash\n" + connect + " && touch \"$0.ran\"\n");
  fs::permissions(script, fs::perms::owner_all);
  CHECK(build_once({Script{script}}).outcome == Outcome::internal_error);
}

TEST_CASE("a compiler leaves no core, and has a stack of one size") {
  CHECK(build_once(shell("ulimit -c; ulimit -s")).log == "0\n8192\n");
}

TEST_CASE("a compiler that fills its folder is ended") {
  CHECK(contains(build_once(shell("truncate -s 3G sparse; sleep 60")).message, "temporary files"));
}

TEST_CASE("nothing is left of a build whose owner is killed") {
  const Folder folder;
  const bool worker_too = GENERATE(false, true);
  // This shell stands between us and the worker. Killing its `cat` ends the worker's input, as our own death would.
  Target target = unconfined(shell("sleep 60 & echo $! $PPID $PWD >" + (folder / "seen").string() + "; wait"));
  target.worker = {"bash", "-c", R"(mkdir "$0/once" || exit; exec "$1" < <(echo $BASHPID >"$0/owner"; exec cat))",
                   folder.path(), own_file("clshrink-worker")};
  auto build = std::async(std::launch::async, [&] { return build_once(target); });

  pid_t grandchild = 0, worker = 0;
  std::string scratch;
  REQUIRE(eventually([&] { return !(std::ifstream(folder / "seen") >> grandchild >> worker >> scratch).fail(); }));
  kill(worker_too ? worker : std::stoi(read(folder / "owner")), SIGKILL);
  CHECK_THROWS_AS(build.get(), UnusableTarget);
  CHECK(eventually([&] { return !is_running(grandchild) && !is_running(worker); }));
  if (worker_too) {
    // The next worker clears away a folder that is no longer new.
    std::error_code gone_already;
    fs::last_write_time(scratch, fs::file_time_type::clock::now() - 1min, gone_already);
    build_once(shell("true"));
  }
  CHECK_FALSE(fs::exists(scratch));
}

}  // namespace clshrink::test
