// What no real driver does on demand: it hangs, stops answering, or is mended.
#include "test/reducer/commands/batch/batch_fixture.h"
#include "test/support/fake_driver.h"

namespace clshrink::test {
namespace {

namespace fs = std::filesystem;
using nlohmann::json;

std::string kernel_with(const std::string& statement) {
  return "kernel void run(global int *out, int n) {\n  out[0] = n + 1;\n  " + statement + ";\n  out[2] = n * 3;\n}\n";
}

TEST_CASE("a device that stops answering pauses the batch, and leaves no false verdict") {
  const std::string fault = GENERATE("gone", "context", "internal-error");
  BatchFixture night;
  const fs::path outage = night / "outage";
  night.environment = fake_driver(fault + " file=" + outage.string() + "; crash words=clz; spin amount=1");
  night.write("in/a.cl", kernel_with("out[1] = clz(n)"));
  night.write("in/b.cl", kernel_with("out[1] = clz(n) + 2"));
  night.write("in/c.cl", kernel_that_builds);

  Background running(night, batch_command({"in", "-j1", "-o", "out"}));
  REQUIRE(running.reaches([&] { return night.has_result_with("reduced.cl"); }));
  night.write("outage", "");
  REQUIRE(running.reaches([&] { return contains(read(night / "out/index.html"), "Paused until"); }));
  CHECK(contains(night.run(batch_command({"in", "-o", "out"})).output, "in use by another clshrink"));
  fs::remove(outage);
  const ProcessResult finished = running.wait();
  INFO(finished.output);
  CHECK(finished.code == 0);
  CHECK(contains(finished.output, "Paused until"));

  const json summary = night.summary();
  CHECK(summary["met_while_reducing"].empty());
  CHECK(essence_of(summary) == essence_of(night.summary_after({"in"}, "undisturbed")));
}

TEST_CASE("a kernel that hangs does not use up the budget") {
  BatchFixture night;
  night.environment = fake_driver("hang words=popcount; crash words=clz");
  night.write("in/a.cl", kernel_with("out[1] = popcount(n)"));
  night.write("in/b.cl", kernel_with("out[1] = clz(n)"));
  // On a busy machine a short budget may fit no check at all. If the hang took the whole budget, none would do.
  json summary;
  for (const std::string budget : {"4s", "20s", "100s"}) {
    summary = night.summary_after({"in", "-j1", "--budget", budget}, budget);
    if (!summary["findings"].empty()) break;
  }
  INFO(summary.dump(2));
  CHECK(summary["status"] == "stopped");
  CHECK(summary["unchecked"] == json{"in/a.cl"});
  CHECK(summary["findings"].at(0)["input"] == "in/b.cl");
}

TEST_CASE("memory failures are merged only if their results are alike") {
  BatchFixture night;
  night.environment = fake_driver("out-of-memory words=clz; out-of-memory words=while,popcount");
  night.write("in/a.cl", kernel_with("out[1] = clz(n)"));
  night.write("in/b.cl", "kernel void other(global int *to, int m) { m += 2; to[m] = clz(m); }\n");
  night.write("in/c.cl", kernel_with("while (popcount(n)) n--"));
  const json findings = night.summary_after({"in"})["findings"];
  INFO(findings.dump(2));
  REQUIRE(findings.size() == 2);
  CHECK(findings[0]["signature"] == findings[1]["signature"]);
  CHECK(findings[1]["inputs"] == json{"in/c.cl"});
}

TEST_CASE("a recheck tells fixed, same and changed apart") {
  BatchFixture night;
  night.environment =
      fake_driver("crash words=clz; assert words=popcount; internal-error words=abs; exit words=rotate");
  night.write("in/fixed.cl", kernel_with("out[1] = clz(n)"));
  night.write("in/same.cl", kernel_with("out[1] = popcount(n)"));
  night.write("in/changed.cl", kernel_with("out[1] = abs(n)"));
  night.write("in/half-fixed.cl", kernel_with("out[1] = rotate(n, 1); out[3] = max(n, 2)"));
  REQUIRE(night.summary_after({"in"})["findings"].size() == 4);
  fs::remove_all(night / "in");

  night.environment = fake_driver("assert words=popcount; out-of-memory words=abs; exit words=rotate,max");
  const json summary = night.summary_after({"out"}, "later");
  json statuses;
  for (const json& recheck : summary["rechecks"]) statuses[recheck["input"].get<std::string>()] = recheck["status"];
  CHECK(statuses == json{{"in/fixed.cl", "fixed"},
                         {"in/same.cl", "same"},
                         {"in/changed.cl", "changed"},
                         {"in/half-fixed.cl", "same"}});
}

TEST_CASE("a failure that only a reduction meets is no finding") {
  BatchFixture night;
  night.environment = fake_driver("crash words=clz,popcount; assert words=run");
  night.write("in/a.cl", kernel_with("out[1] = clz(n); out[3] = popcount(n)"));
  const json summary = night.summary_after({"in"});
  CHECK(summary["findings"].size() == 1);
  REQUIRE(summary["met_while_reducing"].size() == 1);
  CHECK(fs::exists(night / "out" / summary["met_while_reducing"][0]["kernel"].get<std::string>()));
}

}  // namespace
}  // namespace clshrink::test
