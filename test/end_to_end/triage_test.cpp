// `clshrink triage`, from the first build to the page.
#include "test/support/report_fixture.h"

namespace clshrink::test {

TEST_CASE("triage of a real crash gives a fix, a reduction, a report and a page") {
  const ReportFixture desk;
  // Little of it can go, since a long test of compilers_test.cpp reduces this bug in full.
  const Argv spec{desk.write("k.cl", R"(int innocent(int x) { return x * x; }
// clshrink: keep
kernel void smooth(int sweeps) {
  if (sweeps & 1) goto black;
red:
  barrier(CLK_LOCAL_MEM_FENCE);
black:
  barrier(CLK_LOCAL_MEM_FENCE);
  if (--sweeps > 0) goto red;
}
)"),
                  "--device", "pocl"};
  if (skipped_unless(desk.fails_on_bare_compiler(spec), "this PoCL does not have the bug")) return;
  const std::string output = desk.clshrink(Argv{"triage", "-o", "result", "--quick"} + spec);
  INFO(output);
  for (const char* part : {"Step 2 of 5: looking for a fix", "Incoming edges", "The compiler's.", "github.com/pocl",
                           "To apply it: patch", "kernel needs a loop made with goto"})
    CHECK(contains(output, part));
  CHECK_FALSE(contains(read(desk / "result/reduced.cl"), "innocent"));
  CHECK(contains(desk.report_file("report.md"), "cut from these functions of the original: smooth()"));
  CHECK(contains(read(desk / "result/index.html"), "line guilty"));
  CHECK(desk.follow_steps().code != 0);
}

TEST_CASE("triage needs no limit for a blow-up, and finds the fix first") {
  ReportFixture desk;
  desk.environment = fake_driver("hog amount=14000 words=% without=noinline");
  desk.write("k.cl",
             "int innocent(int x) { return x; }\n// clshrink: keep\nvoid fold(global ulong *p) { *p = *p * 3 % 7; "
             "}\nkernel void k(global ulong *p) { fold(p + get_global_id(0)); }\n");
  const std::string output = desk.clshrink({"triage", "k.cl", "-o", "result", "-j", "1", "--quick"});
  INFO(output);
  CHECK(desk.json("result/result.json")["outcome"] == "memory");
  CHECK(output.find("noinline: builds in") < output.find("Step 3 of 5"));
  CHECK(contains(output, "Use noinline for fold() at k.cl:3"));
}

TEST_CASE("triage names a blow-up's culprit and its fix even if the reduction cannot begin") {
  const ReportFixture desk;
  desk.write("k.cl",
             "void fold(global int *p) { *p += 77; }\nkernel void k(global int *p) { fold(p); fold(p + 1); }\n");
  // This compiler fails on an empty kernel, which the reduction refuses.
  const std::string command = desk.compiler(
      "grep -q fold $1 || exit 1\ngrep -q -e noinline -e '^#if 0' $1 || exec python3 -c \"import time; held = b'x' * "
      "(400 << 20); time.sleep(0.1)\"");
  const std::string output = desk.clshrink({"triage", "k.cl", "--blow-up", "--command", command});
  INFO(output);
  for (const char* part :
       {"What is wrong\n  fold() is inlined about 2 times", "Use noinline for fold()", "fails on an empty kernel too"})
    CHECK(contains(output, part));
  CHECK(contains(read(desk / "k.shrink/index.html"), "Before and after each fix"));
}

TEST_CASE("triage of a real blow-up needs no limit, finds the fix first, and plots the growth", "[.long]") {
  const ReportFixture desk;
  std::string kernel =
      "static inline __attribute__((always_inline)) void fold(global ulong *p) { *p = *p * 3 % 7 + p[1] % 11; }\n";
  kernel += "kernel void k(global ulong *p) {\n  p += get_global_id(0);\n";
  for (int call = 0; call < 600; ++call) kernel += "  fold(p++);\n";
  const Argv spec{desk.write("k.cl", kernel + "}\n"), "--ocloc", "skl"};
  if (skipped_unless(desk.fails_on_bare_compiler(spec + Argv{"--max-memory", "300M"}),
                     "no ocloc here needs that much memory"))
    return;
  const std::string output = desk.clshrink(Argv{"triage", "-o", "result", "--budget", "1h"} + spec);
  INFO(output);
  CHECK(desk.json("result/result.json")["status"] == "finished");
  CHECK(output.find("noinline: builds in") < output.find("Step 3 of 5"));
  CHECK(contains(output, "Use noinline for fold() at k.cl:1"));
  CHECK(desk.report_file("growth.png").starts_with("\x89PNG"));
  CHECK(contains(read(desk / "result/index.html"), "report/growth.png"));
}

// No real compiler fails on demand on a kernel with markup in it.
TEST_CASE("triage keeps the user's text as text on its page, and out of an anonymous report, and resumes") {
  const ReportFixture desk;
  desk.write("<b>k.cl",
             "int secret(int n) { return popcount(n); }  // </code><script>alert(1)</script>\n"
             "kernel void a(global int *p, image3d_t i) {\n  p[0] = secret(p[1]);\n  p[2] = clz(p[3]);\n}\n");
  const Argv triage{
      "triage",
      "<b>k.cl",
      "-o",
      "result",
      "--anonymise",
      "--command",
      desk.compiler("grep -q noinline $1 || ! grep -q popcount $1 || { echo 'LLVM ERROR: <i>boom'; exit 1; }")};
  CHECK(contains(desk.clshrink(triage), "is anonymous"));
  const std::string page = read(desk / "result/index.html");
  CHECK(contains(page, "&lt;script&gt;"));
  for (const char* markup : {"<script", "<b>", "<i>boom"}) CHECK_FALSE(contains(page, markup));
  CHECK_FALSE(contains(desk.whole_report(), "secret"));

  const auto builds = desk.json("result/result.json")["builds"];
  Argv without_flag = triage;
  std::erase(without_flag, "--anonymise");
  CHECK(contains(desk.clshrink(without_flag), "Use noinline for secret()"));
  CHECK_FALSE(contains(desk.whole_report(), "secret"));
  CHECK(desk.json("result/result.json")["builds"] == builds);
}

TEST_CASE("triage of a kernel that builds says so, and leaves no folder") {
  ReportFixture desk;
  desk.environment = fake_driver();
  desk.write("k.cl", "kernel void k(global int *p) { *p = 1; }");
  CHECK(contains(desk.clshrink({"triage", "k.cl"}, 1), "k.cl builds on"));
  CHECK_FALSE(std::filesystem::exists(desk / "k.shrink"));
}

}  // namespace clshrink::test
