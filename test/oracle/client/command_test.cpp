// Offline compilers and scripts, and the processes that the oracle runs for others.
#include "oracle/compilers/command.h"
#include "oracle/client/process.h"
#include "oracle/compilers/script.h"
#include "test/oracle/builds.h"

namespace clshrink::test {
namespace {

namespace fs = std::filesystem;

fs::path write_script(const Folder& folder, const std::string& name, const std::string& body) {
  fs::path file = folder.write(name, "#!/bin/sh\n" + body + "\n");
  fs::permissions(file, fs::perms::owner_all);
  return file;
}

// Holds about 40 MB, under the name `x`.
const std::string take_memory = "printf -v x '%20000000s' ''";

}  // namespace

TEST_CASE("a command gets the options as words, and no shell reads them") {
  const Target target{Command{{"printf", "[%s]", "{options}", "-in={}", "$HOME"}}};
  CHECK(build_once(target, "", ample, {"-DA=a b", "-w"}).log == "[-DA=a b][-w][-in=kernel.cl][$HOME]");
  CHECK_THROWS_AS(Command::parse("cc", "."), BadInput);
  CHECK(contains(message_of<UnusableTarget>([] { build_once({Command{{"no-such-cc", "{}"}}}); }), "no-such-cc"));
}

TEST_CASE("a stage that dies silently is named, with its stack") {
  const auto crash_of = [](const std::string& stages) {
    return build_once({.compiler = Command{{"sh", "-c", stages + "; exit $?", "{}"}}, .follows_stages = true});
  };
  const Verdict first = crash_of("/bin/false; /bin/true; bash -c 'kill -SEGV $$'"),
                second = crash_of("dash -c 'kill -SEGV $$'");
  CHECK(first.outcome == Outcome::crash);
  CHECK(first.signature.stage == "bash");
  CHECK(second.signature.stage == "dash");
  CHECK(contains(second.signature.frames.at(0), "dash+0x"));
  CHECK(crash_of("/bin/false; /bin/true").outcome == Outcome::builds);
}

TEST_CASE("relative paths in a command mean what they meant where it was typed") {
  const Folder folder;
  write_script(folder, "bin/cc", "echo \"$@\"");
  for (const char* file : {"lib.bc", "out.o", "cl/x.h"}) folder.write(file, "");
  const Command command{split_words("bin/cc -x cl -Icl -I cl lib.bc --lib=lib.bc -o out.o {}"), folder.path()};
  const std::string at = folder.path().string() + "/";
  CHECK(build_once({command}).log ==
        "-x cl -I" + at + "cl -I " + at + "cl " + at + "lib.bc --lib=" + at + "lib.bc -o out.o kernel.cl\n");
  const Command other{split_words("bin/cc -Xclang -Icl -L cl -output out.o -out_dir ./cl -output=out.o {}"),
                      folder.path()};
  CHECK(build_once({other}).log ==
        "-Xclang -I" + at + "cl -L " + at + "cl -output out.o -out_dir ./cl -output=out.o kernel.cl\n");
}

TEST_CASE("each build has an empty folder, with caches off") {
  Oracle oracle(shell("ls -A; mkdir -p a/b; chmod 0 a; test $TMPDIR = $PWD && echo $POCL_KERNEL_CACHE"));
  for (int i = 0; i < 2; ++i) CHECK(oracle.build({"", {}, ample}).log == "kernel.cl\n0\n");
}

TEST_CASE("a script finds the kernel under its own name, and says yes with 0") {
  const Folder folder;
  Oracle oracle({.compiler = Script{write_script(folder, "test.sh", "test $# = 0 && grep -q bad 'my blur.cl'")},
                 .kernel_name = "my blur.cl"});
  CHECK(oracle.build({"bad", {}, ample}).outcome == Outcome::internal_error);
  CHECK(oracle.build({"good", {}, ample}).outcome == Outcome::builds);
  CHECK_FALSE(oracle.predefined_macros({"X"}, {}));
}

TEST_CASE("memory is summed over the tree, with shared pages once") {
  const Limits limits{megabytes(100), 60s};
  const std::string six = "for i in 1 2 3 4 5 6; do ";
  CHECK(build_once(shell(six + "(" + take_memory + "; sleep 20; :) & done; wait"), "", limits).outcome ==
        Outcome::memory);
  CHECK(build_once(shell(take_memory + "; " + six + "(sleep 0.2; :) & done; wait"), "", limits).outcome ==
        Outcome::builds);
}

TEST_CASE("a short spike of memory is not missed") {
  const Target target{Command{{"dd", "if=/dev/zero", "of={}", "bs=6M", "count=1"}}};
  CHECK(build_once(target, "", {megabytes(6), 60s}).outcome == Outcome::memory);
}

TEST_CASE("time is summed over the tree, and over processes that have ended") {
  const Verdict verdict =
      build_once(shell("while :; do (for i in {1..5000}; do :; done); done"), "", {megabytes(100), 200ms});
  CHECK(verdict.outcome == Outcome::time);
  CHECK(verdict.cost.cpu_time > 200ms);
}

TEST_CASE("a flood keeps its first and last lines") {
  const Verdict verdict = build_once(shell("echo first; seq 300000; echo 'LLVM ERROR: last'; exit 1"));
  CHECK(verdict.log.starts_with("first\n"));
  CHECK(verdict.log.size() < 300'000);
  CHECK(to_string(verdict.signature) == "internal-error: last");
}

TEST_CASE("run() tells an exit from a signal and from a limit") {
  const Folder folder;
  const ProcessResult exited = run({{"sh", "-c", "echo $A; pwd >&2; exit 11"}, folder.path(), {{"A", "b"}}}, ample);
  CHECK((exited.ending == Ending::exited && exited.code == 11));
  CHECK(exited.output == "b\n" + folder.path().string() + "\n");
  const ProcessResult killed = run({{"sh", "-c", "kill -SEGV $$"}}, ample);
  CHECK((killed.ending == Ending::signalled && killed.code == 11));
  CHECK(run({{"sleep", "60"}}, {megabytes(100), 50ms}).ending == Ending::time_limit);
}

TEST_CASE("a server answers long requests, and starts again after it has died") {
  Server echo({{"cat"}});
  const std::string request(3 << 20, 'x');
  for (int i = 0; i < 2; ++i) CHECK((echo.ask(request, ample) == request));

  Server short_lived({{"head", "-c", "6"}});
  CHECK_FALSE(short_lived.ask("too long", ample));
  CHECK(short_lived.ask("ok", ample) == "ok");
}

}  // namespace clshrink::test
