// A user's shell with a reduction in the folder "result".
#pragma once

#include "test/support/capture_fixture.h"
#include "test/support/fake_driver.h"

namespace clshrink::test {

struct ReportFixture : Shell {
  void reduce(Argv arguments) const {
    arguments.insert(arguments.begin(), {"reduce", "-o", "result", "-j", "1"});
    clshrink(arguments);
  }

  // Stops at once, so that the reduced kernel is all of the input: quick, and with the most to give away.
  void reduce_nothing(Argv arguments) const {
    arguments.insert(arguments.end(), {"--budget", "1ms"});
    reduce(arguments);
  }

  // k.cl, whose popcount and clz can each go alone, on a compiler that fails on the popcount.
  Argv sample_job() const {
    write("k.cl", "kernel void a(global int *p, int n) {\n  p[0] = popcount(n);\n  p[1] = clz(n);\n}\n");
    return {"k.cl", "--command", compiler("! grep -q popcount $1 || { echo 'LLVM ERROR: boom'; exit 1; }")};
  }

  std::string report_file(const std::string& name) const { return read(*this / "result/report" / name); }

  // Every file of the report, with the archive and the email unpacked.
  std::string whole_report() const {
    const auto finished = run({"python3", in_source("test/programs/unpack.py"), "result/report"});
    INFO(finished.output);
    REQUIRE(finished.code == 0);
    return finished.output;
  }

  // As the vendor would, in an empty folder.
  ProcessResult follow_steps() const {
    const std::string text = report_file("report.md");
    const std::size_t begin = text.find("```sh\n") + 6;
    Shell vendor;
    vendor.environment.insert(environment.begin(), environment.end());
    vendor.write("repro.zip", report_file("repro.zip"));
    return vendor.run({"sh", "-ec", "ulimit -c 0\n" + text.substr(begin, text.find("```\n", begin) - begin)});
  }

  // As reduce_nothing(), for a real compiler, whose builds may outlast any short budget. The kernel is the first word.
  bool skipped_unless_it_fails(Argv spec) const {
    if (skipped_unless(fails_on_bare_compiler(spec), "the kernel does not fail here")) return true;
    spec[0] = write(std::filesystem::path(spec[0]).filename(), "/* clshrink: keep */" + read(*this / spec[0]));
    reduce(spec);
    return false;
  }
};

}  // namespace clshrink::test
