// --wrong-result, on PoCL and Oclgrind.
#include "reducer/engine/input/parser_client.h"
#include "test/support/report_fixture.h"

namespace clshrink::test {
namespace {

const Argv on_pocl{"--device", "pocl", "--wrong-result"};
// PoCL then computes clz for popcount.
const Argv miscompiling{"--env", "POCL_EXTRA_BUILD_FLAGS=-D_cl_popcount=_cl_clz"};

std::string check_body(const Shell& shell, const std::string& body, int status, const Argv& more = {}) {
  shell.write("k.cl",
              "kernel void k(global int *p, global float *f, local int *tile, int n) {\n  int i = get_global_id(0);\n" +
                  body + "\n}\n");
  shell.write("k.sim",
              "k.cl\nk\n8 1 1\n4 1 1\n<size=32 int range=0:1:7>\n<size=32 float fill=0.7>\n<size=16>\n<size=4 "
              "int>\n2147483647\n");
  return shell.clshrink(Argv{"check", "k.sim"} + on_pocl + more, status);
}

// Checks that the report lacks the user's name and data, and that its steps show the failure. Gives what they print.
std::string follow_anonymous_report(const ReportFixture& desk, const std::string& users_name) {
  desk.clshrink({"report", "result", "--anonymise"});
  CHECK_FALSE(contains(desk.whole_report(), users_name));
  const ProcessResult steps = desk.follow_steps();
  INFO(steps.output);
  CHECK(contains(steps.output, "FAILED: the result is wrong"));
  CHECK_FALSE(contains(steps.output, ".bin"));
  return steps.output;
}

}  // namespace

TEST_CASE("a miscompiled kernel is reduced, keeps its interface, and is reported without its data", "[.long]") {
  if (skipped_without_oclgrind()) return;
  ReportFixture desk;
  desk.environment.erase("OCL_ICD_VENDORS");
  const std::string sim = in_source("examples/pocl-wrong.sim");
  if (skipped_unless(contains(desk.run({"dpkg-query", "-W", "pocl-opencl-icd"}).output, "\t3.1"),
                     "this PoCL is not 3.1"))
    return;
  desk.clshrink(Argv{"reduce", sim, "--quick", "-o", "result", "-j", "1"} + on_pocl);
  const std::string reduced = read(desk / "result/reduced.cl");
  CHECK(contains(reduced, "kernel void label(global uint *labels, global const uint *weights)"));
  CHECK(desk.json("result/result.json")["outcome"] == "wrong-result");
  CHECK(desk.json("result/launch/launch.json")["global_size"][0] < 32);

  CHECK(contains(follow_anonymous_report(desk, "label"), "]: expected "));
  CHECK(contains(desk.clshrink({"explain", "result"}), "the option -cl-opt-disable: builds"));
}

TEST_CASE("a kernel with a bug of its own, or an inconclusive one, is not reduced") {
  if (skipped_without_oclgrind()) return;
  const Shell shell;
  const auto [body, message] = GENERATE(table<std::string, std::string>({
      {"p[0] = i;", "a bug in the kernel itself: Write-write data race, at line 3 of k.cl"},
      {"p[i] = popcount(i) + (uchar)(f[i] + 999);", "inconclusive: p[0] is"},
  }));
  CHECK(contains(check_body(shell, body, 1, miscompiling), message));
  CHECK(contains(shell.clshrink(Argv{"reduce", "k.sim"} + on_pocl + miscompiling, 1), message));
  CHECK_FALSE(std::filesystem::exists(shell / "k.shrink"));
}

TEST_CASE("floating point has a tolerance, and the reference can be the same device under other options") {
  if (skipped_without_oclgrind()) return;
  const Shell shell;
  CHECK(
      contains(check_body(shell, "f[i] = exp(f[i]) / sin(f[i] + i); p[i] = -n + i * 2 - 1;", 0), "results are right"));
  CHECK(contains(check_body(shell, "f[i] = f[i] / i;", 1, {"--options=-cl-finite-math-only"}), "an infinity or NaN"));
  const std::string body = "#ifdef OTHER\nf[i] *= 1.01f;\n#endif";
  CHECK(contains(check_body(shell, body, 1, {"--reference-options=-DOTHER"}), "f[0] is 0.7, and should be 0.70"));
  check_body(shell, body, 0, {"--reference-options=-DOTHER", "--tolerance", "0.02"});
}

// The last line is miscompiled. Most cuts to the lines above it also give a difference, by a race or an unset value.
TEST_CASE("a candidate that differs only through undefined behaviour is never saved, and the report has no data") {
  if (skipped_without_oclgrind()) return;
  ReportFixture desk;
  desk.environment.erase("OCL_ICD_VENDORS");
  check_body(desk, "", 0);
  desk.write("k.cl", R"(kernel void k(global int *p, global float *f, local int *tile, int n) {
  int i = get_global_id(0);
  tile[get_local_id(0)] = i;
  barrier(CLK_LOCAL_MEM_FENCE);
  p[i] = tile[3 - get_local_id(0)];
  f[i] = f[i] / 3;
  p[i] += popcount(i);
})");
  const Argv flags = on_pocl + miscompiling;
  desk.clshrink(Argv{"reduce", "k.sim", "-o", "result", "--quick", "-j", "1"} + flags);
  CHECK(contains(read(desk / "result/journal.jsonl"), "a bug in the kernel itself"));
  std::filesystem::copy(desk / "result/reduced.cl", desk / "k.cl", std::filesystem::copy_options::overwrite_existing);
  const ProcessResult bare = desk.run(
      {"oclgrind-kernel", "--data-races", "--uninitialized", "--build-options", "-cl-opt-disable -w", "k.sim"});
  CHECK(bare.output == "");
  CHECK(contains(desk.clshrink(Argv{"check", "k.sim"} + flags, 1), "wrong values"));

  follow_anonymous_report(desk, "tile");
}

TEST_CASE("an array of no elements, whose reading Oclgrind lets pass, is a fault to the parser") {
  const passes::Validate request{{"kernel void k(global uint *out) { uint p[] = {}; *out = *p; }"}};
  CHECK_FALSE(ParserClient().ask(request).value().faults.empty());
}

TEST_CASE("a PyOpenCL program is found to be right, and then told of a race") {
  if (skipped_without_oclgrind()) return;
  const Shell shell;
  const auto capture = [&](const std::string& folder, const Argv& flags, const Argv& arguments) {
    shell.clshrink(Argv{"capture", "--data", "-o", folder} + flags +
                   Argv{"--", "/usr/bin/python3", in_source("test/programs/heat.py")} + arguments);
    for (const std::filesystem::path& build : std::filesystem::directory_iterator(shell / folder))
      if (exists(build / "launches")) return build.string();
    return folder;
  };
  const std::string whole = capture("right", {}, {});
  const std::string right = shell.clshrink({"check", whole, "--wrong-result"});
  CHECK(contains(right, "The results of diffuse are right."));
  CHECK(contains(right, "The results of total are right."));

  const std::string racy = capture("racy", {"--launch-number", "2"}, {"-DNO_BARRIER"});
  CHECK(contains(shell.clshrink({"check", racy, "--wrong-result"}, 1), "Read-write data race, at line"));
  shell.clshrink({"batch", "right", "racy", "--wrong-result", "-o", "out"});
  CHECK(shell.json("out/summary.json")["source_errors"].size() == 1);
  CHECK(shell.json("out/summary.json")["builds"].size() == 5);

  // A kernel that could not be checked is no success, though the other is right.
  shell.write(whole + "/launches/total/launch.json", "{}");
  CHECK(contains(shell.clshrink({"check", whole, "--wrong-result"}, 2), "total is not checked"));

  const std::string large = capture("large", {"--kernel", "diffuse", "--max-data", "1K"}, {});
  CHECK(contains(shell.clshrink({"check", large, "--wrong-result"}, 2), "a larger --max-data"));
}

TEST_CASE("what cannot be replayed, or lacks data, is refused by name") {
  const Shell shell;
  shell.write("k.cl",
              "kernel void piped(read_only pipe int in) {}\ntypedef struct node { global struct node *next; } node;\n"
              "kernel void linked(global node *list) {}\nkernel void plain(global int *p) {}");
  const auto [sim, message] = GENERATE(table<std::string, std::string>({
      {"k.cl piped 1 1 1 1 1 1 <size=8>", "of the type pipe"},
      {"k.cl linked 1 1 1 1 1 1 <size=8 fill=0>", "SVM"},
      {"k.cl plain 1 1 1 1 1 1 <size=8> 1", "the argument p: it has 4 bytes of data, and size=8"},
      {"k.cl plain 1 1 1 1 1 1 <size=99999999999 fill=0>", "at most 250 MB"},
      {"k.cl other 1 1 1 1 1 1", "the kernel other"},
      {"k.cl", "not a simulation file"},
  }));
  CHECK(contains(shell.clshrink(Argv{"check", shell.write("k.sim", sim), "--options=-cl-std=CL2.0"} + on_pocl, 2),
                 message));
  CHECK(contains(shell.clshrink(Argv{"check", "k.cl"} + on_pocl, 2), "capture --data"));
}

}  // namespace clshrink::test
