// `clshrink explain`.
#include <utility>

#include "reducer/commands/explain/explanation.h"
#include "test/support/report_fixture.h"

namespace clshrink::test {

TEST_CASE("a rewrite that changes the output is no workaround") {
  Explanation explanation;
  explanation.fixes = {.fixes = {{.change = {"volatile"}, .output = {OutputCheck::Outcome::differs}}},
                       .is_complete = true};
  CHECK(topics_of(explanation, Audience::vendor).at(0).lines ==
        Argv{"No workaround was found.", "Not safe, as the output changes: volatile."});
}
namespace {

void check_says(const std::string& output, std::initializer_list<const char*> parts) {
  INFO(output);
  for (const char* part : parts) CHECK(contains(output, part));
}

}  // namespace

TEST_CASE("PoCL's assertion is traced to its lines, and an option cures the original") {
  const ReportFixture desk;
  desk.write("rally.cl", R"(kernel void rally(global int *data, int rounds) {
  if (rounds & 1) goto pong;
ping:
  data[get_global_id(0)] += rounds;
  barrier(CLK_GLOBAL_MEM_FENCE);
pong:
  barrier(CLK_GLOBAL_MEM_FENCE);
  if (--rounds > 0) goto ping;
})");
  if (desk.skipped_unless_it_fails({"rally.cl", "--device", "pocl"})) return;
  check_says(desk.clshrink({"explain", "result"}),
             {"rally(): rally.cl:1-8", "a goto into a loop (rally.cl:2)", "a barrier in a loop (rally.cl:5, 7)",
              "the option -cl-opt-disable: builds in"});
}

TEST_CASE("the guilty function is named in its header, and only a workaround that builds is offered") {
  ReportFixture desk;
  desk.environment = fake_driver("internal-error returns=1");
  desk.write(
      "sign.h",
      "int innocent(int x) { return x; }\n\nint sign_of(int x) {\n  if (x < 0)\n    return -1;\n  return 1;\n}\n");
  desk.reduce(
      {desk.write("k.cl", "#include \"sign.h\"\nkernel void k(global int *p) { *p = sign_of(innocent(*p)); }")});
  const std::string output = desk.clshrink({"explain", "result", "--command", "true {}", "--command", "./missing {}"});
  check_says(output,
             {"sign_of(): sign.h:", "an early return (sign.h:5", "a single exit (sign_of() at sign.h:3): builds",
              "Did not help: the option -cl-opt-disable; noinline", "(true '{}'): builds", "could not be tried"});
  CHECK_FALSE(contains(output, "innocent"));

  desk.environment = fake_driver();
  check_says(desk.clshrink({"explain", "result"}), {"a single exit", "builds here now"});
}

TEST_CASE("each kind of patch applies to the user's files, and the kernel computes the same") {
  ReportFixture desk;
  const auto with_real_drivers = std::exchange(desk.environment, fake_driver());
  const std::string header =
      "#define FORCED static inline __attribute__((always_inline))\r\n"
      "#define UNROLL _Pragma(\"unroll\")\r\n"
      "/* \xE9t\xE9 */ FORCED uint mix_up(uint x) {\r\n"
      "  #pragma unroll 4\r\n"
      "  for (int i = 0; i < 4; i++) x = x * 31 + i;\r\n"
      "  UNROLL for (int i = 0; i < 3; i++) x ^= x >> 3;\r\n"
      "  if (x & 1) while (x % 5) x++; else x--;\r\n"
      "  return x;\r\n"
      "}\r\n";
  const std::string kernel = R"(#include "my headers/mix.h"
inline uint twice(uint x) {
  __attribute__((opencl_unroll_hint(2)))
  for (int i = 0; i < 2; i++) x += x;
  for (int i = 0; i < 2; i++) x += 7;
  return x;
}
kernel void other(global uint *data) { data[0] = 0; }
__attribute__((vec_type_hint(uint)))
kernel void run(global uint *data) {
  data[get_global_id(0)] = twice(mix_up(data[get_global_id(0)]));
})";
  const auto restore = [&] {
    desk.write("my headers/mix.h", header);
    desk.write("k.cl", kernel);
  };
  restore();
  // No real compiler is cured by all four.
  const std::string command = desk.compiler(R"sh(count() { grep -cE "$1" "$file"; }; file=$1
    [ $(count twice) = 0 ] || [ $(count noinline) = 2 ] || [ $(count 'unroll 1|hint\(1') = 5 ] && exit 0
    [ "$2" = -DONE_KERNEL ] || [ $(count 'static inline uint twice') = 1 ] && exit 0
    echo "ptxas fatal   : Unresolved extern function 'twice'"; exit 1)sh");
  desk.reduce_nothing({"k.cl", "--command", command});
  check_says(desk.clshrink({"explain", "result"}),
             {"Not the compiler's fault", "C99 inline function has no definition"});
  CHECK(read(desk / "k.cl") == kernel);

  desk.environment = with_real_drivers;
  const auto output = [&] {
    return desk.run(
        {in_build("run-kernel"), "k.cl", "-w -I" + desk.path().string() + " -DONE_KERNEL -DKERNEL_run", "run"});
  };
  const ProcessResult before = output();
  if (skipped_unless(before.code != 2, "there is no PoCL")) return;
  REQUIRE(before.code == 0);
  const nlohmann::json workarounds = desk.json("result/explanation.json")["fixes"]["fixes"];
  CHECK(workarounds.size() >= 4);
  for (const auto& workaround : workarounds) {
    restore();
    const std::filesystem::path patch = desk / "result/workarounds" / workaround["patch"].get<std::string>();
    INFO(read(patch));
    REQUIRE(desk.run({"patch", "-p1", "--binary", "-d", workaround["patch_folder"], "-i", patch}).code == 0);
    CHECK(read(desk / "k.cl") + read(desk / "my headers/mix.h") != kernel + header);
    CHECK(contains(read(desk / "my headers/mix.h"), "/* \xE9t\xE9 */ "));
    CHECK(output().output == before.output);
  }
  desk.clshrink({"report", "result"});
  CHECK_FALSE(contains(desk.whole_report(), "+++ b/"));
}

TEST_CASE("a loop is blamed for the cost only while the original still fails") {
  const ReportFixture desk;
  desk.write("k.cl", "kernel void k(global int *p) {\n  for (int i = 0; i < 16; i++) p[i] += p[i + 1];\n}\n");
  const std::string command = desk.compiler("[ -e " + (desk / "mended").string() +
                                            " ] || grep -q -e 'unroll 1$' -e '^#if 0' $1 || ! grep -q 16 $1 || "
                                            "{ echo 'error: out of memory'; exit 1; }");
  desk.reduce_nothing({"k.cl", "--command", command});
  CHECK(contains(desk.clshrink({"explain", "result"}), "is unrolled into about 16 copies"));
  desk.write("mended", "");
  const std::string output = desk.clshrink({"explain", "result"});
  CHECK((contains(output, "builds here now") && !contains(output, "is unrolled")));
}

TEST_CASE("a resource limit is named as such, with its cure") {
  ReportFixture desk;
  desk.environment = fake_driver();
  const std::string command = desk.compiler(
      "! grep -q 65536 $1 || { echo \"ptxas error   : Entry function 'k' uses too much shared data (0x40000 bytes, "
      "0xc000 max)\"; exit 1; }");
  desk.reduce_nothing(
      {desk.write("k.cl", "kernel void k() { local int tile[65536]; tile[0] = 1; }"), "--command", command});
  check_says(desk.clshrink({"explain", "result"}),
             {"Not the compiler's fault", "resource limit", "local arrays smaller", "a large array (k.cl:1)"});
  CHECK(contains(desk.clshrink({"report", "result"}), "may not be at fault"));
}

}  // namespace clshrink::test
