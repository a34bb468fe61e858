// Nothing private is stored or sent.
#include "test/support/report_fixture.h"

namespace clshrink::test {

TEST_CASE("only variables that steer a driver, or that the user names, are stored and reported") {
  ReportFixture desk;
  desk.environment = {{"NEO4J_AUTH", "zz_1"},
                      {"POCL_PASS", "zz_2"},
                      {"CUDA_VISIBLE_DEVICES", "zz_3"},
                      {"MINE", "added"},
                      {"POCL_WORK_GROUP_METHOD", "loops"}};
  desk.reduce_nothing(desk.sample_job() + Argv{"--env", "MINE"});
  desk.clshrink({"report", "result"});
  CHECK(desk.run({"grep", "-r", "zz_", "result"}).output.empty());
  CHECK(contains(desk.report_file("report.md"), "MINE=added"));
  CHECK(contains(desk.report_file("report.md"), "POCL_WORK_GROUP_METHOD=loops"));
}

TEST_CASE("a worker's command stays out of the report") {
  const ReportFixture desk;
  const std::string worker = "env SSHPASS=zz_1 " + in_build("clshrink-worker").string();
  Argv spec = desk.sample_job();
  spec[2] = (desk / "compiler").string() + " {}";
  desk.reduce_nothing(spec + Argv{"--worker", worker});
  desk.clshrink({"explain", "result", "--worker", worker, "--worker", "env SSHPASS=zz_2 false"});
  desk.clshrink({"report", "result"});
  CHECK_FALSE(contains(desk.whole_report(), "zz_"));
}

TEST_CASE("an anonymous report takes only known lines from the log") {
  const ReportFixture desk;
  desk.write("zz_pricing.cl", "kernel void a(global int *p) { p[0] = popcount(p[1]); }");
  desk.write_script("t.sh",
                    "grep -q popcount zz_pricing.cl || exit 1\n"
                    "echo 'Program arguments: cc -DZZ_KEY=1 zz_pricing.cl'; echo zz_licence\n"
                    "echo 'error: cannot write /tmp/zz_pricing-05ef76.cl -DZZ_KEY=1'");
  desk.reduce_nothing({"zz_pricing.cl", "--test", "t.sh", "--match", "cannot write"});
  CHECK(contains(desk.clshrink({"report", "result", "--anonymise"}), "the failure's message: error: cannot write"));
  const std::string report = desk.whole_report();
  INFO(report);
  CHECK_FALSE((contains(report, "zz_") || contains(report, "ZZ_")));
}

TEST_CASE("marked names, paths and values reach no anonymous report, for any kind of failure") {
  ReportFixture desk;
  const auto [failure, flags] = GENERATE(table<std::string, Argv>({
      {"echo \"LLVM ERROR: boom in $0 $2\"; exit 1", {}},
      {"kill -SEGV $$", {}},
      {"echo 'error: out of memory'; exit 1", {}},
      {"echo \"error: too much local memory in $0\"; exit 1", {}},
      {"sleep 100", {"--timeout", "200ms"}},
      {"echo 'warning: odd'", {"--match", "odd"}},
  }));
  desk.write("zz_home/zz_api.h",
             "#pragma OPENCL EXTENSION cl_intel_zz_nda : enable\ntypedef struct { int zz_price; } zz_Row;\n");
  desk.write("zz_home/zz_pricing.cl",
             "// clshrink: keep\n#include \"zz_api.h\"\n// zz_comment\nconstant char zz_text[] = \"zz_string\";\n"
             "__attribute__((zz_bank)) kernel void zz_quote(global zz_Row *zz_rows) { zz_rows->zz_price = "
             "popcount(ZZ_KEY); }\n");
  desk.write("zz_home/zz_library.bc", "");
  desk.write_script("zz_home/zz_cc", "grep -qs popcount -- $1 || exit 0\n" + failure);
  desk.reduce_nothing(Argv{"zz_home/zz_pricing.cl", "--options=-DZZ_KEY=7 -Izz_home", "--env", "MINE=/zz_home/bin",
                           "--command", "zz_home/zz_cc {} --lib=zz_home/zz_library.bc {options}"} +
                      flags);
  desk.clshrink({"explain", "result", "--budget", "1s"});
  // With a growth law, the report has a second command.
  nlohmann::json result = desk.json("result/result.json");
  const nlohmann::json row{{"copies", 1}, {"setting", "1"}};
  if (flags.size() == 2 && flags[0] == "--timeout")
    result["law"] = {{"knob", "COPIES"}, {"one_copy", "1"}, {"rows", {row, row}}};
  desk.write("result/result.json", result.dump());

  desk.clshrink({"report", "result", "--anonymise"});
  const std::string report = desk.whole_report();
  INFO(report);
  CHECK_FALSE((contains(report, "zz_") || contains(report, "ZZ_") || contains(report, desk.path().string())));
}

}  // namespace clshrink::test
