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

}  // namespace clshrink::test
