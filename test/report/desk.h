// A user's shell with a reduction in the folder "result".
#pragma once

#include "test/capture/shell.h"
#include "test/support/fake_driver.h"

namespace clshrink::test {

struct Desk : Shell {
  void reduce(oracle::Words arguments) const {
    arguments.insert(arguments.begin(), {"reduce", "-o", "result", "-j", "1"});
    clshrink(arguments);
  }

  // Stops at once, so that the reduced kernel is all of the input: quick, and with the most to give away.
  void reduce_nothing(oracle::Words arguments) const {
    arguments.insert(arguments.end(), {"--budget", "1ms"});
    reduce(arguments);
  }

  // Gives the value of --command for a compiler that is this shell script. $1 is the kernel, and options follow.
  std::string compiler(const std::string& script) const {
    std::filesystem::permissions(write("compiler", "#!/bin/sh\n" + script), std::filesystem::perms::owner_all);
    return "./compiler {} {options}";
  }

  std::string report_file(const std::string& name) const { return read(*this / "result/report" / name); }

  // Every file of the report, with the archive and the email unpacked.
  std::string whole_report() const {
    const auto finished = run({"python3", in_source("test/report/unpack.py"), "result/report"});
    INFO(finished.output);
    REQUIRE(finished.code == 0);
    return finished.output;
  }

  // As the vendor would, in an empty folder.
  oracle::Finished follow_steps() const {
    const std::string text = report_file("report.md");
    const std::size_t begin = text.find("```sh\n") + 6;
    Shell vendor;
    vendor.environment.insert(environment.begin(), environment.end());
    vendor.write("repro.zip", report_file("repro.zip"));
    return vendor.run({"sh", "-ec", "ulimit -c 0\n" + text.substr(begin, text.find("```\n", begin) - begin)});
  }

  // As reduce_nothing(), for a real compiler, which may be missing or lack the bug.
  bool skipped_unless_it_fails(oracle::Words arguments) const {
    arguments.insert(arguments.begin(), {in_build("clshrink"), "reduce", "-o", "result", "-j", "1", "--budget", "1ms"});
    const oracle::Finished finished = run(arguments);
    INFO(finished.output);
    if (skipped_unless(finished.code != 1 && finished.code != 3, "the kernel does not fail here")) return true;
    REQUIRE(finished.code == 0);
    return false;
  }
};

}  // namespace clshrink::test
