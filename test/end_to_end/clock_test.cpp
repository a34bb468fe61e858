// Budgets and limits.
#include "test/support/report_fixture.h"

namespace clshrink::test {

TEST_CASE("a script that waits is reduced") {
  const ReportFixture desk;
  desk.write("k.cl", "kernel void k(global int *p) { p[0] = 4242; }");
  desk.write_script("t.sh", "grep -q 4242 k.cl && sleep 2.7");
  desk.reduce_nothing({"k.cl", "--test", "t.sh"});
  CHECK(contains(read(desk / "result/reduced.cl"), "4242"));
}

TEST_CASE("the budget ends a first build that never would") {
  const ReportFixture desk;
  desk.write("k.cl", "kernel void k(global int *p) { p[0] = 4242; }");
  CHECK(contains(desk.clshrink({"reduce", "k.cl", "--budget", "1s", "--command", desk.compiler("sleep 10000")}, 1),
                 "ended during the first builds"));
}

TEST_CASE("one miss at a limit does not make a failure flaky") {
  const ReportFixture desk;
  desk.write("k.cl", "// clshrink: keep\nkernel void k(global int *p) { p[0] = 4242; }");
  const std::string count = desk / "count";
  const std::string miss = GENERATE("1", "2");
  const std::string command = desk.compiler("grep -qs 4242 -- $1 || exit 0; echo >>" + count + "; [ $(wc -l <" + count +
                                            ") = " + miss + " ] || sleep 100");
  desk.reduce({"k.cl", "--command", command, "--timeout", "500ms", "--no-sandbox"});
  CHECK(read(count).size() > std::stoul(miss));
  CHECK(desk.json("result/result.json")["reproduction_rate"] == 1);
}

TEST_CASE("the cluster that sbatch is given is the one that is watched and cancelled on") {
  ReportFixture desk;
  const std::string log = desk / "calls";
  for (const std::string tool : {"sbatch", "squeue", "scancel"})
    desk.write_script("bin/" + tool, "echo " + tool + " \"$@\" >>" + log);
  desk.environment["PATH"] = (desk / "bin").string() + ":" + std::getenv("PATH");
  desk.clshrink(
      Argv{"batch", "-o", "out", "--slurm", GENERATE("--sbatch=-M far", "--sbatch=--clusters=far")} + desk.sample_job(),
      3);
  for (const char* tool : {"squeue", "scancel"})
    CHECK(desk.run({"grep", "-q", tool + std::string(".* -M far"), log}).code == 0);
}

TEST_CASE("a job that a scheduler pauses has not timed out") {
  const ReportFixture desk;
  desk.write("k.cl", "kernel void k() {}");
  // The compiler stops the worker that watches it, and then waits for longer than the limit.
  const std::string command = desk.compiler("kill -STOP $PPID; sleep 5; kill -CONT $PPID; sleep 0.1");
  CHECK(contains(desk.clshrink({"check", "k.cl", "--command", command, "--timeout", "4s", "--no-sandbox"}), "builds"));
}

}  // namespace clshrink::test
