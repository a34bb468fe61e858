#include "oracle/oclgrind.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include <ranges>

#include "oracle/base/errors.h"

namespace clshrink::oracle {
namespace {

// Its driver is not registered with the loader. It lies in a folder beside that of its program.
Target oclgrind_target() {
  const char* path = std::getenv("PATH");
  for (const auto folder : std::views::split(std::string_view(path != nullptr ? path : "/usr/bin"), ':')) {
    for (const char* name : {"../lib/oclgrind/liboclgrind-rt-icd.so", "../lib/liboclgrind-rt-icd.so"}) {
      const std::string driver = std::filesystem::path(folder.begin(), folder.end()) / name;
      if (std::error_code ignored; !std::filesystem::exists(driver, ignored)) continue;
      return {.compiler = Device{"Oclgrind"},
              .environment = {{"OCL_ICD_VENDORS", driver},
                              {"OCL_ICD_FILENAMES", driver},
                              {"OCLGRIND_DATA_RACES", "1"},
                              {"OCLGRIND_UNINITIALIZED", "1"},
                              {"OCLGRIND_NUM_THREADS", "1"},
                              {"OCLGRIND_GLOBAL_MEM_SIZE", "2000000000"},
                              {"OCLGRIND_CONSTANT_MEM_SIZE", "2000000000"},
                              {"OCLGRIND_LOCAL_MEM_SIZE", "4000000"},
                              {"OCLGRIND_MAX_WGSIZE", "8192"}}};
    }
  }
  throw UnusableTarget(
      "kernels run on Oclgrind first, and it is not installed. Install the package oclgrind. Debian 13 has none: "
      "there, build it from https://github.com/jrprice/Oclgrind and put it on the PATH.");
}

// Each of its reports has a headline, the kernel, and then one or two places. A race comes first, since it also makes
// values seem unset.
std::string first_report_in(const std::string& log) {
  static const RE2 report(R"((?m)^(\S.*\n(?:.+\n)*?\tKernel: .*\n(?:\t.*\n)*))"), own_check("(?m)^clshrink: (.*)");
  const std::size_t race = log.find(" data race at ");
  std::string found;
  if (!RE2::PartialMatch(log.substr(race == std::string::npos ? 0 : log.rfind('\n', race) + 1), report, &found))
    RE2::PartialMatch(log, own_check, &found);
  return found;
}

std::string in_one_line(const std::string& report) {
  static const RE2 place(R"(At line (\d+)(?: \(column \d+\))? of (.*):)"),
      address(R"(( at( \w+ memory)?)? address \w+)");
  std::string what = report.substr(0, report.find('\n')), line, file;
  RE2::Replace(&what, address, "");
  const char* joint = ", at";
  for (re2::StringPiece rest(report); RE2::FindAndConsume(&rest, place, &line, &file); joint = " and")
    what += fmt::format("{} line {} of {}", joint, line, std::filesystem::path(file).filename().string());
  RE2::GlobalReplace(&what, R"( of input\.cl)", "");
  return what;
}

}  // namespace

Verdict as_refusal(const Verdict& verdict, const std::string& message) {
  return {.outcome = Outcome::source_error,
          .signature = {Outcome::source_error, "reference", message},
          .stage = "reference",
          .message = message,
          .log = verdict.log,
          .cost = verdict.cost};
}

bool doubts_a_value(const Verdict& verdict) {
  return first_report_in(verdict.log).find("ninitialized") != std::string::npos;
}

Oclgrind::Oclgrind() : oracle_(oclgrind_target()) {}

Run Oclgrind::run(Build build, const LaunchData& launch, Seconds deadline, const std::stop_token& stop) {
  // Another vendor's options would be refused, and an optimiser hides undefined behaviour.
  std::erase_if(build.options, [](const BuildOption& option) {
    return !option.is_about_a_macro() && !option.value.starts_with("-cl-std=") &&
           option.value != "-cl-single-precision-constant";
  });
  build.options = build.options + parse_options("-cl-opt-disable -w");
  build.cold = build.profiled = false;
  Run run = oracle_.run(build, launch, {deadline}, stop);

  // Now and then it takes a part of a vector for unset that is not. A real fault shows every time.
  constexpr int max_retries = 2;
  build.cold = true;
  for (int retry = 0; retry < max_retries && doubts_a_value(run.verdict); ++retry)
    run = oracle_.run(build, launch, {deadline}, stop);

  Verdict& verdict = run.verdict;
  if (std::string reason; RE2::PartialMatch(verdict.log, R"(OCLGRIND FATAL ERROR.*\n(.*))", &reason)) {
    verdict.message = "Oclgrind cannot run the kernel: " + reason;
  } else if (const std::string report = first_report_in(verdict.log); !report.empty()) {
    verdict.message = "Oclgrind finds a bug in the kernel itself: " + in_one_line(report);
    verdict.log = report;
  } else if (verdict.outcome == Outcome::builds) {
    return run;
  } else if (verdict.outcome == Outcome::wrong_result || verdict.outcome == Outcome::time) {
    verdict.message = "the kernel does not end in time on Oclgrind, which is a thousand times slower than a device";
  } else {
    verdict.message = "Oclgrind cannot run the kernel: " + verdict.message;
  }
  verdict = as_refusal(verdict, verdict.message);
  return run;
}

}  // namespace clshrink::oracle
