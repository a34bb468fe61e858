// The cases of docs/recipes.md, from the first command to the last.
#include "test/support/capture_fixture.h"
#include "test/support/fake_driver.h"

namespace clshrink::test {

namespace fs = std::filesystem;

TEST_CASE("past some amount of code the driver is out of memory, and no line is guilty") {
  Shell shell;
  shell.environment = fake_driver("out-of-memory tokens=300");
  shell.clshrink({"reduce", in_source("examples/intel-memory.cl"), "--device", "fake", "-o", "result"});
  const auto result = shell.json("result/result.json");
  CHECK(result["outcome"] == "memory");
  CHECK(result["after"]["tokens"] < 450);
  CHECK(contains(shell.clshrink({"check", "result/reduced.cl"}, 1), "Error: out of memory."));

  shell.clshrink({"report", "result"});
  const std::string report = read(shell / "result/report/forum.txt");
  CHECK(contains(report, "Error: out of memory."));
  CHECK(contains(report, "Fake GPU"));
  CHECK(fs::exists(shell / "result/report/repro.zip"));
}

TEST_CASE("the offline compiler runs out of memory on code that must stay private") {
  const Shell shell;
  shell.write("k.cl", R"(constant int secret_table[1 << 30] = {1, 2, 3};
kernel void secret_lookup(global int *data) {
  data[2] *= 3;
  data[0] = secret_table[data[1]];
})");
  if (skipped_unless(shell.fails_on_bare_compiler({"k.cl", "--ocloc", "skl", "--max-memory", "300M"}),
                     "no ocloc here runs out of memory on a table"))
    return;

  shell.clshrink({"reduce", "k.cl", "--ocloc", "skl", "--max-memory", "300M", "-o", "result", "-j", "1"});
  CHECK_FALSE(contains(read(shell / "result/reduced.cl"), "*= 3"));
  CHECK(contains(shell.clshrink({"explain", "result"}), "SPIR-V"));
  shell.clshrink({"report", "result", "--anonymise"});
  CHECK(contains(read(shell / "result/report/report.md"), "ocloc"));
  CHECK_FALSE(contains(read(shell / "result/report/kernel.cl.txt"), "secret"));
  CHECK(contains(read(shell / "result/report/email.eml"), "repro.zip"));
}

TEST_CASE("an internal error comes from one function's early returns") {
  Shell shell;
  shell.environment = fake_driver("internal-error returns=2 cure=-cl-opt-disable");
  shell.write("k.cl", R"(int innocent(int x) { return x * x; }
int classify(int x) {
  if (x < 2) return 0;
  if (x % 2 == 0) return 1;
  if (x % 3 == 0) return 2;
  return 3;
}
kernel void sort(global int *data) { data[0] = classify(data[1]) + innocent(data[2]); })");
  CHECK(contains(shell.clshrink({"reduce", "k.cl", "-o", "result"}), "Internal Error"));
  const std::string explanation = shell.clshrink({"explain", "result"});
  INFO(explanation);
  CHECK(contains(explanation, "classify"));
  CHECK_FALSE(contains(explanation, "innocent"));
  CHECK(contains(explanation, "-cl-opt-disable"));
  shell.clshrink({"check", "k.cl", "--options=-cl-opt-disable"});

  CHECK(contains(shell.clshrink({"fix", "result"}), "a single exit: classify() at k.cl:2"));
  REQUIRE(shell.run({"patch", "-p1", "--binary", "-i", "result/fix/single-exit.patch"}).code == 0);
  shell.clshrink({"check", "k.cl"});
}

TEST_CASE("no context can be had once another product's library is loaded") {
  Shell shell;
  shell.environment = fake_driver();
  shell.write("k.cl", "kernel void k() {}");
  const std::string output = shell.capture("Fake", {"load", "libzip.so", "load", rival_library(), "build", "k.cl"});
  CHECK(contains(output, "clCreateContext returned CL_OUT_OF_HOST_MEMORY (-6)"));
  const std::string folder = shell.captured("context");
  CHECK(contains(output, "clshrink explain " + folder));
  CHECK(contains(shell.clshrink({"reduce", folder, "-o", "result"}, 1), "the kernel is not at fault"));
  shell.clshrink({"explain", folder});
  CHECK(shell.json(folder + "/explanation.json")["libraries"] == Argv{rival_library()});

  SECTION("a context that fails in any process is put down to the installation") {
    shell.environment = fake_driver("context");
    CHECK(contains(shell.clshrink({"explain", folder}, 3), "installation"));
  }
}

TEST_CASE("the library that crashes PoCL is named from among more than twenty") {
  const Shell shell;
  shell.write("k.cl", "kernel void k(global int *data) { data[0] = 1; }");
  const Argv steps{"load", "libzip.so", "load", "libclang-cpp.so.19.1", "load", "libre2.so", "build", "k.cl", "binary"};
  if (skipped_unless(shell.dies_on_pocl(steps), "this PoCL can share a process with Clang 19")) return;
  CHECK(contains(shell.capture("Portable", steps), "1 failed"));
  const std::string folder = shell.captured("k-");
  CHECK(shell.json(folder + "/capture.json")["libraries"].size() > 20);
  shell.clshrink({"explain", folder});
  const Argv guilty = shell.json(folder + "/explanation.json")["libraries"];
  REQUIRE(guilty.size() == 1);
  CHECK(contains(guilty[0], "libclang-cpp.so.19"));
}

TEST_CASE("a tuner's kernels fail in three ways: in the front end, at the launch, and by a crash") {
  Shell shell;
  shell.environment = fake_driver("enqueue words=barrier; crash words=mad");
  const auto generate = [&](const std::string& name, const std::string& step) {
    return shell.write(name + ".cl", "kernel void " + name +
                                         "(global float *c, local float *tile) {\n  c[1] += c[2];\n" + step + "\n}\n");
  };
  const std::string output =
      shell.capture("Fake", {"build", generate("sound", ""), "build", generate("wrong", "#error no such tile"), "build",
                             generate("large", "barrier(CLK_LOCAL_MEM_FENCE);"), "launch", "large", "1024", "256",
                             "build", generate("fused", "c[0] = mad(c[1], c[2], c[3]);")});
  CHECK(contains(output, "Captured 4 builds in captured; 3 failed."));
  CHECK(contains(output, "the launch of large returned CL_OUT_OF_RESOURCES (-5)"));
  CHECK(contains(output, "a mistake in the source"));

  shell.clshrink({"batch", "captured", "-o", "failures"});
  const std::string summary = read(shell / "failures/summary.json");
  CHECK(contains(summary, "SIGSEGV"));
  CHECK(contains(summary, "wrong-"));

  const std::string large = shell.captured("large");
  CHECK(contains(shell.clshrink({"check", large}), "Add --launch"));
  CHECK(contains(shell.clshrink({"explain", large}, 2), "hang a GPU"));
  CHECK(contains(shell.clshrink({"reduce", large, "--launch", "-o", "result"}), "hang a GPU"));
  CHECK(shell.json("result/result.json")["outcome"] == "resource-limit");
  CHECK(contains(read(shell / "result/reduced.cl"), "barrier"));
  CHECK_FALSE(contains(read(shell / "result/reduced.cl"), "+="));
}

}  // namespace clshrink::test
