// Blow-ups on Intel's real compiler.
#include "test/support/report_fixture.h"

namespace clshrink::test {

TEST_CASE("a blow-up becomes a short kernel with a law, which the report leads with") {
  const ReportFixture desk;
  std::string kernel = "static inline __attribute__((always_inline)) void fold(global ulong *p) { *p = *p * 3 % 7; }\n";
  kernel += "kernel void k(global ulong *p) {\n";
  for (int call = 0; call < 700; ++call) kernel += "  fold(p++);\n";
  const Argv spec{desk.write("k.cl", kernel + "}\n"), "--ocloc", "skl", "--max-memory", "280M"};
  if (skipped_unless(desk.fails_on_bare_compiler(spec), "no ocloc here needs that much memory")) return;
  desk.reduce(spec);
  const auto result = desk.json("result/result.json");
  INFO(read(desk / "result/reduced.cl"));
  CHECK(result["after"]["tokens"] < 200);
  CHECK_FALSE(result["verdict"]["signature_parts"]["hot_spot"].empty());
  REQUIRE(result["law"]["rows"].size() >= 4);
  CHECK(desk.fails_on_bare_compiler({"result/reduced.cl", "--ocloc", "skl", "--max-memory", "250M"}));
  const std::string knob = result["law"]["knob"], smallest = result["law"]["rows"][0]["setting"];
  desk.clshrink(
      {"check", "result/reduced.cl", "--ocloc", "skl", "--max-memory", "250M", "--options=-D" + knob + "=" + smallest});

  // The loop that repeats the code is clshrink's own, so only the user's remainder is to blame.
  desk.clshrink({"explain", "result"});
  const auto explanation = desk.json("result/explanation.json");
  INFO(explanation.dump(2));
  CHECK(explanation["caveat"] == "");
  REQUIRE(explanation["constructs"].size() == 1);
  CHECK(contains(explanation["constructs"][0]["what"].get<std::string>(), "division"));
  CHECK(explanation["constructs"][0]["where"] == "k.cl:1");

  desk.clshrink({"report", "result"});
  for (const char* part : {"The reporter's own kernel", "Doubling the size", "of the last third of the memory lies",
                           "The hot spot", "For another size"})
    CHECK(contains(desk.report_file("report.md"), part));
  CHECK(desk.report_file("growth.png").starts_with("\x89PNG"));
  CHECK(contains(desk.follow_steps().output, "FAILED: over the limit"));
}

TEST_CASE("--blow-up refuses a kernel that builds cheaply, and a plain reduce names the flag") {
  ReportFixture desk;
  desk.environment = fake_driver();
  desk.write("k.cl", "kernel void k(global int *p) { *p = 1; }");
  CHECK(contains(desk.clshrink({"reduce", "k.cl"}, 1), "--blow-up"));
  CHECK(contains(desk.clshrink({"reduce", "k.cl", "--blow-up"}, 1), "not much more than an empty kernel"));
}

}  // namespace clshrink::test
