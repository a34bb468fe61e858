// `clshrink profile`, and what `fix` and `triage` make of a culprit.
#include <fmt/format.h>

#include "test/support/report_fixture.h"

namespace clshrink::test {
namespace {

std::string inlined_fold(int calls) {
  std::string kernel = "static inline __attribute__((always_inline)) void fold(global ulong *p) { *p = *p * 3 % 7; }\n";
  kernel += "kernel void innocent(global ulong *p) { *p = 1; }  // </code><script>\nkernel void k(global ulong *p) {\n";
  for (int call = 0; call < calls; ++call) kernel += "  fold(p++);\n";
  return kernel + "}\n";
}

// No real compiler is costly on demand. This one holds 100 MB for each `word` that is left after preprocessing.
std::string compiler_that_minds(const ReportFixture& desk, const std::string& word) {
  return desk.compiler(
      fmt::format("n=$(cpp -x c -P $1 | grep -c '{}')\nexec python3 -c \"import time; held = b'x' * ($n * 100 << 20); "
                  "time.sleep(0.1)\"",
                  word));
}

}  // namespace

TEST_CASE("profile names the kernel function and the inlined function of a real blow-up") {
  const ReportFixture desk;
  const Argv spec{desk.write("k.cl", inlined_fold(700)), "--ocloc", "skl", "--max-memory", "280M"};
  if (skipped_unless(desk.fails_on_bare_compiler(spec), "no ocloc here needs that much memory")) return;
  const std::string output = desk.clshrink(Argv{"profile", "-o", "out", "--budget", "1h"} + spec);
  INFO(output);
  for (const char* part :
       {"the cost lies in k()", "fold() is inlined about 700 times", "With fold() out of line", "libigc"})
    CHECK(contains(output, part));

  const auto path = desk.json("out/profile.json")["culprits"].at(0)["path"];
  REQUIRE(path.size() == 2);
  CHECK(path[0]["function"] == "k");
  CHECK(path[1]["function"] == "fold");
  CHECK(path[1]["line"] == 1);
  CHECK(contains(read(desk / "out/profile.folded"), "k k.cl:3;fold k.cl:1 "));
  const std::string page = read(desk / "out/index.html");
  CHECK(contains(page, R"(class="culprit" href="#line-0-1")"));
  CHECK(contains(page, R"(id="line-0-1")"));
  CHECK_FALSE(contains(page, "<script"));
}

TEST_CASE("profile finds the costly kernel function where the estimate points elsewhere") {
  const ReportFixture desk;
  std::string kernel;
  for (int index = 0; index < 6; ++index)
    kernel += fmt::format("kernel void large{}(global float *p) {{ *p = sin(cos(tan(*p))); }}\n", index);
  desk.write("k.cl", kernel + "kernel void small(global int *p) {\n*p = 77;\n*p = 77;\n*p = 77;\n*p = 77;\n}\n");
  const std::string output = desk.clshrink({"profile", "k.cl", "--command", compiler_that_minds(desk, "77")});
  INFO(output);
  CHECK(contains(output, "Without small(), the build takes"));
  CHECK(desk.json("k.profile/profile.json")["culprits"].at(0)["path"].at(0)["function"] == "small");
}

TEST_CASE("profile says when the cost is a sum, when it lies outside the kernel functions, and when there is none") {
  const ReportFixture desk;
  std::string kernel = "constant int t[] = {\n66,\n66,\n66,\n66,\n};\n";
  for (int index = 0; index < 6; ++index)
    kernel += fmt::format("kernel void k{}(global int *p) {{ *p = 77; }}\n", index);
  desk.write("k.cl", kernel);
  const auto profile = [&](const std::string& word, int status) {
    return desk.clshrink({"profile", "k.cl", "-o", word, "--command", compiler_that_minds(desk, word)}, status);
  };
  CHECK(contains(profile("77", 0), "The cost adds up over"));
  CHECK(contains(profile("66", 0), "The cost lies outside the kernel functions"));
  CHECK(contains(profile("55", 1), "too little to look for a culprit"));
  CHECK(desk.json("55/profile.json")["culprits"].empty());
}

TEST_CASE("instances that cannot be told apart are one culprit") {
  const ReportFixture desk;
  std::string kernel = "struct A {};\nstruct B {};\n";
  for (const char* name : {"first", "second"})
    kernel += fmt::format(
        "template <class T> __global__ void {0}(int *p) {{\n*p = 77;\n*p = 77;\n}}\n"
        "template __global__ void {0}<A>(int *);\ntemplate __global__ void {0}<B>(int *);\n",
        name);
  desk.write("k.cu", kernel);
  const std::string output =
      desk.clshrink({"profile", "k.cu", "--max-memory", "150M", "--command", compiler_that_minds(desk, "77")});
  CHECK(contains(output, "The cost lies in 2 instances of first() and 2 other kernel functions."));
}

TEST_CASE("a batch lists its costliest builds, though none fails") {
  const ReportFixture desk;
  desk.write("in/cheap.cl", "kernel void k() {}\n");
  desk.write("in/costly.cl", "kernel void k(global int *p) {\n*p = 77;\n*p = 77;\n*p = 77;\n}\n");
  desk.clshrink({"batch", "in", "-o", "out", "--command", compiler_that_minds(desk, "77")});
  const auto costliest = desk.json("out/summary.json")["costliest"];
  REQUIRE(costliest.size() == 2);
  CHECK(contains(costliest[0]["input"].get<std::string>(), "costly.cl"));
  CHECK(contains(read(desk / "out/index.html"), "The costliest builds"));
}

TEST_CASE("profile sends a crash to triage") {
  const ReportFixture desk;
  CHECK(contains(desk.clshrink(Argv{"profile"} + desk.sample_job(), 1), "`clshrink triage` looks into"));
}

TEST_CASE("fix offers the cheapest build beside the smallest patch") {
  const ReportFixture desk;
  std::string kernel = "kernel void k(global float *p) {\n";
  for (int loop = 0; loop < 8; ++loop) kernel += "#pragma unroll\n  for (int i = 0; i < 4; i++) p[i] += 1;\n";
  desk.write("k.cl", kernel + "}\n");
  INFO(desk.clshrink(
      {"fix", "k.cl", "--blow-up", "--only", "no-unroll", "--command", compiler_that_minds(desk, "unroll *$")}));
  std::map<std::string, int> changed_lines;
  for (const auto& fix : desk.json("k.fix/fixes.json").at("fixes").get<std::vector<nlohmann::json>>())
    changed_lines[fix["name"]] = fix["changed_lines"];
  CHECK(changed_lines["no-unroll"] == 2 * 7);
  CHECK(changed_lines["no-unroll-cheapest"] == 2 * 8);
}

}  // namespace clshrink::test
