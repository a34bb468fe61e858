#include "test/support/shell.h"

namespace clshrink::test {
namespace {

const Argv target{"--device", "pocl", "--options=-DSTEP=3", "-j", "1"};

struct Stored : UserShell {
  explicit Stored(const std::string& release) {
    std::filesystem::copy(in_source("test/stored/" + release), path(), std::filesystem::copy_options::recursive);
  }

  bool lacks_the_bug() const {
    const bool is_same_pocl =
        run({"dpkg-query", "-W", "-f", "${Version}", "pocl-opencl-icd"}).output.starts_with("3.1");
    return skipped_unless(is_same_pocl, "the folders are of PoCL 3.1");
  }
};

TEST_CASE("a finished result is printed and reported with no build, and without the passwords that it holds") {
  Stored shell("version-1");
  shell.environment["OCL_ICD_VENDORS"] = "/nowhere";
  const std::string reduced = read(shell / "finished/reduced.cl");
  CHECK(contains(shell.clshrink(Argv{"reduce", "/proc/self/cwd/in/rally.cl", "-o", "finished"} + target), reduced));
  shell.clshrink({"report", "finished"});
  const std::string report = read(shell / "finished/report/report.md");
  CHECK((contains(report, reduced) && contains(report, "a goto into a loop")));
  CHECK_FALSE(contains(report, "dummy-password"));
}

TEST_CASE("a finished result is explained and anonymised under its old signature") {
  const Stored shell("version-1");
  if (shell.lacks_the_bug()) return;
  CHECK(contains(shell.clshrink({"explain", "finished"}), "the option -cl-opt-disable: builds"));
  shell.clshrink({"report", "finished", "--anonymise"});
}

TEST_CASE("a stopped result resumes, and gains") {
  const Stored shell(GENERATE("version-1", "673e08c", "7121383"));
  if (shell.lacks_the_bug()) return;
  const int tokens = shell.json("stopped/result.json")["after"]["tokens"];
  const std::string until_first_gain = R"sh(
    size() { tr -d ' \n' <stopped/reduced.cl | wc -c; }
    before=$(size)
    "$0" "$@" &
    while (($(size) >= before)) && kill -0 $!; do sleep 0.2; done
    kill $!; wait $!)sh";
  const Argv reduce{in_build("clshrink"), "reduce", "/proc/self/cwd/in/rally.cl", "-o", "stopped", "--quick"};
  const std::string output = shell.run(Argv{"bash", "-c", until_first_gain} + reduce + target).output;
  INFO(output);
  // PoCL names its device after the processor, so on another one it counts as another compiler.
  CHECK((contains(output, "Resuming") || contains(output, "are checked again")));
  CHECK(shell.json("stopped/result.json")["after"]["tokens"] < tokens);
  CHECK_FALSE(std::filesystem::exists(shell / "stopped/kept"));
}

TEST_CASE("a stopped result resumes to the end", "[.long]") {
  const Stored shell(GENERATE("version-1", "673e08c", "7121383"));
  if (shell.lacks_the_bug()) return;
  shell.clshrink(Argv{"reduce", "/proc/self/cwd/in/rally.cl", "-o", "stopped", "--quick"} + target);
  CHECK(shell.json("stopped/result.json")["after"]["tokens"] < 50);
  CHECK_FALSE(std::filesystem::exists(shell / "stopped/kept"));
}

TEST_CASE("a batch resumes with nothing to do") {
  Stored shell(GENERATE("version-1", "673e08c", "7121383"));
  shell.environment["OCL_ICD_VENDORS"] = "/nowhere";
  CHECK(contains(shell.clshrink(Argv{"batch", "/proc/self/cwd/in", "-o", "batch"} + target), "1 finding in 2 inputs"));
}

TEST_CASE("a batch is rechecked, and its old signature is the same failure") {
  const Stored shell(GENERATE("version-1", "673e08c", "7121383"));
  if (shell.lacks_the_bug()) return;
  // It is stopped once it has checked, since it would go on to reduce.
  shell.run({"bash", "-c", R"("$0" batch batch -o again -j 1 &
                              until [ -e again/*/*/reduced.cl ] || ! kill -0 $!; do sleep 0.1; done; kill $!; wait $!)",
             in_build("clshrink")});
  CHECK(shell.json("again/summary.json")["rechecks"][0]["status"] == "same");
}

TEST_CASE("a crash that was stored without its evidence is still the compiler's, and keeps its workarounds") {
  const Stored shell("7121383");
  CHECK(contains(shell.clshrink({"report", "triaged"}), "Send it to https://github.com/pocl"));
  CHECK(contains(read(shell / "triaged/report/report.md"), "optnone (rally()): builds"));
}

TEST_CASE("a batch that was not observed serves as a baseline") {
  const Stored shell("7121383");
  if (shell.lacks_the_bug()) return;
  const Argv night{"batch", "/proc/self/cwd/in", "-o", "night", "--baseline", "batch"};
  CHECK(contains(shell.clshrink(night + target), "0 new, 0 fixed, 0 changed, and 1 failing as before"));
}

TEST_CASE("a capture is replayed") {
  CHECK(contains(Stored("version-1").clshrink({"check", "capture/k-2548f1907bd5"}), "builds"));
}

TEST_CASE("an explanation with its own schema for workarounds is reported, and explained again") {
  const Stored shell("673e08c");
  shell.clshrink({"report", "explained"});
  CHECK(contains(read(shell / "explained/report/report.md"), "noinline ("));
  CHECK(contains(read(shell / "explained/report/report.md"), "same output"));
  CHECK(contains(shell.clshrink({"explain", "explained"}), "workarounds/noinline.patch"));
  CHECK_FALSE(std::filesystem::exists(shell / "explained/kept"));
}

TEST_CASE("a folder of fixes is written again in place") {
  const Stored shell("673e08c");
  shell.clshrink({"fix", "more/bits.cl", "-o", "fixed", "--command",
                  shell.compiler("! grep -q popcount $1 || grep -q noinline $1")});
  CHECK(contains(read(shell / "fixed/best/bits.cl"), "noinline"));
  CHECK_FALSE(std::filesystem::exists(shell / "fixed/kept"));
}

TEST_CASE("a blow-up is reported with its law and its hot spot") {
  const Stored shell(GENERATE("673e08c", "7121383"));
  shell.clshrink({"report", "blow-up"});
  for (const char* part : {"COPIES", "Doubling the size", "libigc"}) {
    INFO(part);
    CHECK(contains(read(shell / "blow-up/report/report.md"), part));
  }
}

TEST_CASE("a wrong result is reported, and a capture's launch is run") {
  const auto [release, capture] =
      GENERATE(table<std::string, std::string>({{"673e08c", "k-796084e4deca"}, {"7121383", "k-cf43d49ac17d"}}));
  const Stored shell(release);
  shell.clshrink({"report", "wrong-result"});
  CHECK(contains(read(shell / "wrong-result/report/report.md"), "should be"));
  if (!skipped_without_oclgrind())
    CHECK(contains(shell.clshrink({"check", "capture/" + capture, "--wrong-result"}), "are right"));
}

}  // namespace
}  // namespace clshrink::test
