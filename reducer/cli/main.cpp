#include "reducer/cli/commands.h"

int main(int argc, char** argv) {
  using namespace clshrink;
  const std::vector<Subcommand> commands{
      {"triage", "Do it all: find a fix, shrink the kernel, find the cause and write the report", triage_command},
      {"profile", "Name the lines that make a build slow or large", profile_command},
      {"reduce", "Shrink a failing kernel to a few lines that fail in the same way", reduce_command},
      {"fix", "Find changes that make your own kernel build", fix_command},
      {"check", "Build a kernel once, and show whether and how it fails", check_command},
      {"explain", "Find the cause of a reduced failure, and workarounds", explain_command},
      {"report", "Write the report for the vendor", report_command},
      {"devices", "List the OpenCL devices", devices_command},
      {"capture", "Run a program, and save the kernels that it builds", capture_command},
      {"batch", "Check and reduce many kernels overnight, and sum them up in one page", batch_command},
  };
  return run_command_line(argc, argv, commands);
}
