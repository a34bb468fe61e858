// Launches with data: what capture saves, what a .sim file may say, and which launch a result folder is for.
#include "test/support/report_fixture.h"

namespace clshrink::test {
namespace {

// With this, PoCL computes clz for popcount.
const std::string planted_bug = "POCL_EXTRA_BUILD_FLAGS=-D_cl_popcount=_cl_clz";

}  // namespace

TEST_CASE("images, samplers and overlapping sub-buffers go from a program into the report's repro.c") {
  if (skipped_without_oclgrind()) return;
  ReportFixture desk;
  const std::string said = desk.clshrink(
      {"capture", "--data", "--env", planted_bug, "--", "/usr/bin/python3", in_source("test/programs/photo.py")});
  INFO(said);
  CHECK(contains(said, "# move, shade, tally\n"));
  CHECK(contains(said, "the launch of waiting cannot be replayed: a user event was pending"));
  const std::string build = desk.captured("move");
  CHECK(desk.json(build + "/launches/tally/launch.json")["arguments"][0]["unset"] ==
        R"([{"offset": 0, "size": 16}, {"offset": 32, "size": 32}])"_json);
  CHECK_FALSE(desk.json(build + "/launches/waiting/launch.json")["arguments"][0].contains("unset"));

  // The first kernel races only because its buffers overlap, and that must not hide the second kernel's failure.
  const std::string reduced = desk.clshrink({"reduce", build, "--wrong-result", "--quick", "-o", "result", "-j", "1"});
  INFO(reduced);
  CHECK(contains(reduced, "data race"));
  const nlohmann::json smallest = desk.json("result/launch/launch.json");
  CHECK(smallest["kernel"] == "shade");
  CHECK(smallest["arguments"][0]["image"]["width"] == 1);
  CHECK(smallest["arguments"][1]["sampler"]["addressing"] == "CL_ADDRESS_CLAMP_TO_EDGE");
  CHECK(smallest["arguments"][4]["sub_buffer"]["offset"] == 128);

  desk.clshrink({"report", "result"});
  const ProcessResult steps = desk.follow_steps();
  INFO(steps.output);
  CHECK(contains(steps.output, "FAILED: the result is wrong"));
  const ProcessResult mended = desk.run(
      {"sh", "-ec",
       "unzip -j result/report/repro.zip; sed -i /POCL_EXTRA/d repro.c; cc repro.c -o repro -lOpenCL; ./repro"});
  INFO(mended.output);
  CHECK(contains(mended.output, "Every call succeeded."));
}

TEST_CASE("capture says when a launch was too large, never came, or did not fit on the disk") {
  const Shell shell;
  shell.write("k.cl", "kernel void k(global uint *out) { out[get_global_id(0)] = 1; }");
  const auto capture = [&](const Argv& flags) {
    return shell.clshrink(Argv{"capture", "--data"} + flags + Argv{"--", in_build("run-kernel"), "k.cl", "", "k"});
  };
  const std::string large = capture({"--max-data", "0.01K"});
  CHECK(contains(large, "a larger --max-data"));
  CHECK_FALSE(contains(large, "saved with their data"));
  const std::string late = capture({"--launch-number", "5"});
  CHECK(contains(late, "was launched 5 times"));
  CHECK(contains(late, "from an earlier run"));

  const std::filesystem::path draft = shell / shell.captured("k") / "launches/k/0.bin.draft";
  std::filesystem::create_symlink("/dev/full", draft);
  CHECK(contains(capture({}), "No space left on device"));
  CHECK_FALSE(std::filesystem::is_symlink(draft));
}

TEST_CASE("a device that is named is one of today's, whichever drivers the capture had") {
  Shell shell;
  shell.write("k.cl", "kernel void k() {}");
  shell.environment = fake_driver("");
  shell.capture("Fake", {"build", "k.cl"});
  shell.environment.clear();
  CHECK(contains(shell.clshrink({"check", shell.captured("k"), "--device", "pocl"}), "builds"));
}

TEST_CASE("a result folder refuses another launch, and runs an edited launch again before a report") {
  if (skipped_without_oclgrind()) return;
  const Shell shell;
  shell.write("k.cl", "// clshrink: keep\nkernel void k(global uint *p) { if (p[0]) p[0] = popcount(p[0]); }\n");
  const auto reduce = [&](const std::string& file, const std::string& number, int status) {
    shell.write(file, "k.cl k 1 1 1 1 1 1 <size=4 uint> " + number);
    return shell.clshrink(
        {"reduce", file, "--device", "pocl", "--wrong-result", "--env", planted_bug, "--quick", "-j", "1", "-o", "out"},
        status);
  };
  reduce("k.sim", "5", 0);
  CHECK(contains(reduce("k.sim", "0", 2), "holds another reduction"));
  reduce("moved.Sim", "5", 0);

  shell.write("out/launch/0.bin", std::string(4, '\0'));
  CHECK(contains(shell.clshrink({"report", "out"}, 2), "has been edited, and no longer shows the failure"));
  shell.write("out/launch/0.bin", {"\xff\0\0\0", 4});
  shell.clshrink({"report", "out"});
  CHECK(contains(read(shell / "out/report/report.md"), "should be 8"));
}

}  // namespace clshrink::test
