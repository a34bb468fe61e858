#include "reducer/report/steps.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "oracle/client/worker_requests.h"

namespace clshrink {
namespace {

std::string facts_file(const oracle::DeviceInfo& facts) {
  std::string text;
  for (const auto& [name, value] : facts) text += fmt::format("{}: {}\n", name, value);
  return text;
}

// Each of these adds what must be done first to `steps`, and gives the command that fails.

Argv on_device(const ReportData& failure, Steps& steps) {
  steps.files.push_back({"repro.c", host_program(failure)});
  steps.commands += fmt::format("cc repro.c -o repro -lOpenCL{}\n", failure.verdict.over_limit ? " -pthread" : "");
  steps.remarks += "The top of repro.c says how to build it on Windows and macOS, and how to choose another device. ";
  if (failure.libraries.empty()) return {"./repro"};
  steps.remarks += "Without LD_PRELOAD, every call succeeds. ";
  return {"env", fmt::format("LD_PRELOAD={}", fmt::join(failure.libraries, ":")), "./repro"};
}

Argv with_script(const ReportData& failure, const oracle::Script& script, Steps& steps) {
  if (script.kernel_name != "kernel.cl")
    steps.commands += shell_quote({"cp", "kernel.cl", "./" + script.kernel_name}) + '\n';
  steps.files.push_back({"test-script.txt", failure.script});
  steps.commands += "cp test-script.txt test-script && chmod +x test-script\n";
  if (!failure.verdict.over_limit) steps.remarks += "The script exits with 0 when the failure shows. ";
  return {"./test-script"};
}

Argv offline(const ReportData& failure) {
  Argv command = failure.command;
  // ocloc prints its stack to a buffer, and then aborts.
  const bool loses_stack = std::holds_alternative<oracle::Ocloc>(failure.target.compiler) &&
                           !failure.verdict.stack.empty() && failure.facts.contains("os") &&
                           failure.facts.at("os").find("Linux") != std::string::npos;
  if (loses_stack) command.insert(command.begin(), {"stdbuf", "-o0"});
  return command;
}

Argv under_limit(const ReportData& failure, Argv command, Steps& steps) {
  steps.files.push_back({"limit.c", limit_program(failure)});
  steps.commands += "cc limit.c -o limit\n";
  steps.remarks += "limit.c only measures the command that follows it, and stops it at the limit. ";
  command.insert(command.begin(), "./limit");
  return command;
}

Argv in_environment(const oracle::Target& target, const Argv& command) {
  if (target.environment.empty()) return command;
  Argv words{"env"};
  for (const auto& [name, value] : target.environment) words.push_back(fmt::format("{}={}", name, value));
  words.insert(words.end(), command.begin(), command.end());
  return words;
}

}  // namespace

Argv offline_command(const oracle::Target& target, const BuildOptions& options) {
  if (const auto* ocloc = std::get_if<oracle::Ocloc>(&target.compiler)) {
    Argv words{"ocloc", "compile", "-file", "kernel.cl", "-device"};
    for (const std::string& word : split_words(ocloc->device)) words.push_back(word);
    if (!options.empty()) words.insert(words.end(), {"-options", to_string(options)});
    return words;
  }
  if (!std::holds_alternative<oracle::Command>(target.compiler)) return {};
  Argv words = oracle::build_request(target, {.options = options}, {}).all("word");
  for (std::string& word : words) word = worker::replace_all(word, fmt::format("{}/", worker::scratch_marker), "");
  return words;
}

Steps steps_for(const ReportData& failure) {
  Steps steps{{{failure.kernel_file(), failure.kernel},
               {"log.txt", failure.verdict.log},
               {"device.txt", facts_file(failure.facts)}},
              "unzip repro.zip\n"};
  const auto* script = std::get_if<oracle::Script>(&failure.target.compiler);
  if (script != nullptr && failure.script.empty()) {
    steps.remarks = "Then build kernel.cl. A test script of the reporter's judged it, which is not attached.";
    return steps;
  }
  const bool is_device = std::holds_alternative<oracle::Device>(failure.target.compiler);
  Argv command = is_device           ? on_device(failure, steps)
                 : script != nullptr ? with_script(failure, *script, steps)
                                     : offline(failure);
  if (!is_device && failure.verdict.over_limit) command = under_limit(failure, command, steps);

  std::string line = shell_quote(in_environment(failure.target, command));
  if (failure.rate.is_flaky()) {
    const bool fails_with_0 = script != nullptr && !failure.verdict.over_limit;
    line = fmt::format("for attempt in $(seq {}); do {} {} break; done", 2 * failure.rate.builds_to_be_sure(), line,
                       fails_with_0 ? "&&" : "||");
    steps.remarks += "The failure does not come every time, hence the loop. ";
  }
  steps.commands += line + '\n';
  if (failure.verdict.matched) steps.remarks += "Whatever the exit status, the failure is the message quoted above. ";
  if (!steps.remarks.empty()) steps.remarks.pop_back();
  return steps;
}

}  // namespace clshrink
