#include "test/support/shell.h"

namespace clshrink::test {
namespace {

const Argv target{"--device", "pocl", "--options=-DSTEP=3", "-j", "1"};

struct Version1 : UserShell {
  Version1() {
    std::filesystem::copy(in_source("test/stored/version-1"), path(), std::filesystem::copy_options::recursive);
  }

  bool lacks_the_bug() const {
    const bool is_same_pocl =
        run({"dpkg-query", "-W", "-f", "${Version}", "pocl-opencl-icd"}).output.starts_with("3.1");
    return skipped_unless(is_same_pocl, "the folders are of PoCL 3.1");
  }
};

TEST_CASE("a finished result is printed and reported with no build, and without the passwords that it holds") {
  Version1 shell;
  shell.environment["OCL_ICD_VENDORS"] = "/nowhere";
  const std::string reduced = read(shell / "finished/reduced.cl");
  CHECK(contains(shell.clshrink(Argv{"reduce", "/proc/self/cwd/in/rally.cl", "-o", "finished"} + target), reduced));
  shell.clshrink({"report", "finished"});
  const std::string report = read(shell / "finished/report/report.md");
  CHECK((contains(report, reduced) && contains(report, "a goto into a loop")));
  CHECK_FALSE(contains(report, "dummy-password"));
}

TEST_CASE("a finished result is explained and anonymised under its old signature") {
  const Version1 shell;
  if (shell.lacks_the_bug()) return;
  CHECK(contains(shell.clshrink({"explain", "finished"}), "the option -cl-opt-disable: builds"));
  shell.clshrink({"report", "finished", "--anonymise"});
}

TEST_CASE("a stopped result resumes") {
  const Version1 shell;
  if (shell.lacks_the_bug()) return;
  CHECK(contains(shell.clshrink(Argv{"reduce", "/proc/self/cwd/in/rally.cl", "-o", "stopped", "--quick"} + target),
                 "Resuming"));
  CHECK(shell.json("stopped/result.json")["after"]["tokens"] < 50);
  CHECK_FALSE(std::filesystem::exists(shell / "stopped/kept"));
}

TEST_CASE("a batch resumes with nothing to do") {
  Version1 shell;
  shell.environment["OCL_ICD_VENDORS"] = "/nowhere";
  CHECK(contains(shell.clshrink(Argv{"batch", "/proc/self/cwd/in", "-o", "batch"} + target), "1 finding in 2 inputs"));
}

TEST_CASE("a batch is rechecked, and its old signature is the same failure") {
  const Version1 shell;
  if (shell.lacks_the_bug()) return;
  // It is stopped once it has checked, since it would go on to reduce.
  shell.run({"bash", "-c", R"("$0" batch batch -o again -j 1 &
                              until [ -e again/*/*/reduced.cl ] || ! kill -0 $!; do sleep 0.1; done; kill $!; wait $!)",
             in_build("clshrink")});
  CHECK(shell.json("again/summary.json")["rechecks"][0]["status"] == "same");
}

TEST_CASE("a capture is replayed") {
  CHECK(contains(Version1().clshrink({"check", "capture/k-2548f1907bd5"}), "builds"));
}

}  // namespace
}  // namespace clshrink::test
