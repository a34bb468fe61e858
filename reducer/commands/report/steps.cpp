#include "reducer/commands/report/steps.h"

#include <fmt/format.h>

#include "reducer/commands/report/shell.h"

namespace clshrink {
namespace {

std::string facts_file(const oracle::DeviceInfo& facts) {
  std::string text;
  for (const auto& [name, value] : facts) text += fmt::format("{}: {}\n", name, value);
  return text;
}

// Each of these adds what must be done first to `steps`, and gives the command that fails.

Argv on_device(const ReportData& data, Steps& steps) {
  steps.files.push_back({"repro.c", host_program(data)});
  std::ranges::move(data_files(data), std::back_inserter(steps.files));
  const Shell& shell = shell_for(data.facts);
  steps.commands +=
      data.failure()->limit_crossed() ? shell.compile_host_program_with_threads : shell.compile_host_program;
  steps.remarks += "The top of repro.c says how to build it on other systems, and how to choose another device. ";
  if (data.libraries.empty()) return {shell.host_program};
  steps.remarks += "Without the libraries, every call succeeds. ";
  return shell.preloading(data.libraries);
}

Argv with_script(const ReportData& data, Steps& steps) {
  if (data.target.kernel_name != data.kernel_file())
    steps.commands += shell_quote({"cp", data.kernel_file(), "./" + data.target.kernel_name}) + '\n';
  steps.files.push_back({"test-script.txt", data.script});
  steps.commands += "cp test-script.txt test-script && chmod +x test-script\n";
  if (data.failure()->reproducer_exits_with_0()) steps.remarks += "The script exits with 0 when the failure shows. ";
  return {"./test-script"};
}

Argv offline(const ReportData& data, Steps& steps) {
  if (const auto wrapper = data.target.compiler->wrapper_for_vendor()) {
    steps.files.push_back({"repro.c", wrapper->source});
    steps.commands += wrapper->build_command;
  }
  Argv command = data.command();
  // ocloc prints its stack to a buffer, and then aborts.
  const bool loses_stack = data.target.compiler->traits().buffers_output && !data.verdict.stack.empty() &&
                           data.facts.contains("os") && data.facts.at("os").find("Linux") != std::string::npos;
  if (loses_stack) command.insert(command.begin(), {"stdbuf", "-o0"});
  return command;
}

Argv under_limit(const ReportData& data, Argv command, Steps& steps) {
  steps.files.push_back({"limit.c", limit_program(data)});
  steps.commands += shell_for(data.facts).compile_limit_program;
  steps.remarks += "limit.c only measures the command that follows it, and stops it at the limit. ";
  command.insert(command.begin(), shell_for(data.facts).limit_program);
  return command;
}

// Empty if the compiler takes no options.
std::string at_other_size(const ReportData& data) {
  if (!data.law || data.law->rows.size() < 2 || !data.target.takes_options()) return "";
  const std::string option = fmt::format("-D{}={}", data.law->knob, data.law->rows.end()[-2].setting);
  const Argv command = data.command(parse_options(option));
  const Shell& shell = shell_for(data.facts);
  return shell.run(data.target.environment, command.empty() ? Argv{shell.host_program, option} : command, {});
}

}  // namespace

Steps steps_for(const ReportData& data) {
  Steps steps{
      {{data.kernel_file(), data.kernel}, {"log.txt", data.verdict.log}, {"device.txt", facts_file(data.facts)}},
      shell_for(data.facts).unzip};
  if (data.intermediate) steps.files.push_back(*data.intermediate);
  steps.other_size = at_other_size(data);
  if (data.target.is_script() && data.script.empty()) {
    steps.remarks = "Then build " + data.kernel_file() +
                    ". The reporter detected the failure with a test script, which is not attached.";
    return steps;
  }
  const bool is_device = data.target.is_device();
  Argv command = is_device                 ? on_device(data, steps)
                 : data.target.is_script() ? with_script(data, steps)
                                           : offline(data, steps);
  if (!is_device && data.failure()->limit_crossed()) command = under_limit(data, command, steps);

  const int attempts = data.rate.is_flaky() ? 2 * data.rate.builds_to_be_sure() : 1;
  if (attempts > 1) steps.remarks += "The failure does not come every time, hence the loop. ";
  steps.commands += shell_for(data.facts)
                        .run(data.target.environment, command, {attempts, data.failure()->reproducer_exits_with_0()});
  if (data.verdict.matched) steps.remarks += "Whatever the exit status, the failure is the message quoted above. ";
  if (!steps.remarks.empty()) steps.remarks.pop_back();
  return steps;
}

}  // namespace clshrink
