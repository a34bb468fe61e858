#include "reducer/commands/capture/library_search.h"

#include <fmt/format.h>
#include <fmt/ostream.h>
#include <fmt/ranges.h>

#include <boost/algorithm/string/case_conv.hpp>
#include <nlohmann/json.hpp>
#include <set>

#include "oracle/base/errors.h"
#include "oracle/base/text.h"
#include "oracle/compilers/command.h"
#include "oracle/worker/protocol/message.h"
#include "reducer/commands/capture/captured_build.h"
#include "reducer/engine/input/input.h"
#include "reducer/engine/input/parser_client.h"
#include "reducer/engine/search/ddmin.h"
#include "reducer/support/storage/files.h"

namespace clshrink {

namespace {

namespace fs = std::filesystem;
using oracle::Outcome;

using Libraries = std::vector<std::string>;

// Builds a captured kernel again, each time in a new process, into which other libraries may be loaded first.
class Replay {
 public:
  // `captured` must outlive this.
  Replay(const CapturedBuild& captured, std::stop_token stop) : captured_(captured), stop_(std::move(stop)) {
    Runner runner(captured.target);
    ParserClient passes;
    const Input input =
        read_input({captured.kernel, captured.options, captured.target}, Reading::to_build, passes, runner, stop_);
    build_ = {input.source.text, without_headers(captured.options), runner.default_limits(stop_)};
  }

  oracle::Verdict build(const Environment& environment = {}) {
    oracle::Target target = captured_.target;
    target.environment.insert(environment.begin(), environment.end());
    ++builds_;
    try {
      return Runner(target).build(build_, stop_);
    } catch (const UnusableTarget&) {
      if (!captured_.failed_at_devices) throw;
      const std::string message = "the driver offers no device";
      return {Outcome::internal_error, {Outcome::internal_error, "context", message}, "context", message};
    }
  }

  oracle::Build& settings() { return build_; }

  // A clash of libraries can be a deadlock, and there is no need to wait ten minutes for each.
  void limit_time_after(const oracle::Verdict& clean) { build_.limits.time = clean.cost.cpu_time * 10 + Seconds(10); }

  // A clash of libraries corrupts memory, and its symptom varies from run to run. So any failure at the captured step
  // counts.
  std::optional<oracle::Verdict> failure_with(const Libraries& libraries) try {
    const oracle::Verdict verdict = build(preloading(libraries));
    const bool same_step = verdict.stage != "preload" && (verdict.stage == "context") == captured_.failed_at_context;
    return verdict.outcome != Outcome::builds && same_step ? std::optional(verdict) : std::nullopt;
  } catch (const UnusableTarget&) {  // The preloaded libraries hide a device that the program could see.
    return std::nullopt;
  }

  // Those of the program's that a clean process lacks. Drivers keep their own libraries apart from each other, and
  // preloaded, those would clash in ways of our making.
  Libraries foreign_libraries() {
    const Environment tracing{captured_.is_from_windows ? std::pair(worker::trace_variable, "1")
                                                        : std::pair("LD_DEBUG", "files")};
    std::set<std::string> own;
    for (const std::string& library : libraries_in_trace(build(tracing).log)) own.insert(identity_of(library));
    Libraries foreign = captured_.libraries;
    std::erase_if(foreign, [&](const std::string& library) { return own.contains(identity_of(library)); });
    return foreign;
  }

  // A Python module, for one, needs the symbols of its interpreter.
  bool can_preload(const std::string& library) try {
    if (captured_.is_from_windows) {
      oracle::Target target = captured_.target;
      target.environment.merge(preloading({library}));
      return Runner(target).build(empty_build(target, {}, build_.limits), stop_).stage != "preload";
    }
    std::error_code ignored;
    if (library.find_first_of(" :") != std::string::npos || !std::filesystem::is_regular_file(library, ignored))
      return false;
    Runner loader({.compiler = oracle::Command{{"true", "{}"}}, .environment = preloading({library})});
    return loader.build({.limits = build_.limits}, stop_).outcome == Outcome::builds;
  } catch (const UnusableTarget&) {  // It has loaded, and hides the device.
    return true;
  }

  int builds() const { return builds_; }

 private:
  Environment preloading(const Libraries& libraries) const {
    if (captured_.is_from_windows) return {{worker::preload_variable, fmt::format("{}", fmt::join(libraries, "|"))}};
    return {{"LD_PRELOAD", fmt::format("{}", fmt::join(libraries, ":"))}};
  }

  std::string identity_of(const std::string& library) const {
    std::error_code ignored;
    return captured_.is_from_windows ? boost::to_lower_copy(library)
                                     : std::filesystem::weakly_canonical(library, ignored).string();
  }

  const CapturedBuild& captured_;
  std::stop_token stop_;
  oracle::Build build_;
  int builds_ = 0;
};

struct LibraryDiagnosis {
  std::string cause;  // "kernel", "installation", "libraries" or "unknown"
  std::string signature;
  Libraries guilty, tried, not_tried;
};

LibraryDiagnosis search(Replay& replay, const CapturedBuild& captured, std::ostream& out) {
  const oracle::Verdict clean = replay.build();
  if (clean.outcome != Outcome::builds)
    return {clean.stage == "context" ? "installation" : "kernel", to_string(clean.signature)};
  if (captured.failed_at_launch) {
    throw BadInput(
        fmt::format("the kernel builds, and failed only when it was launched. explain never launches a kernel. The "
                    "following command does, and so can hang a GPU: {}",
                    shell_quote({"clshrink", "reduce", captured.kernel.parent_path(), "--launch"})));
  }
  out << "The failure does not happen in a clean process, so the kernel alone is not at fault." << std::endl;
  replay.limit_time_after(clean);

  LibraryDiagnosis finding{"unknown"};
  for (const std::string& library : replay.foreign_libraries())
    (replay.can_preload(library) ? finding.tried : finding.not_tried).push_back(library);
  out << fmt::format("The program had {} libraries loaded. Trying {} that a clean process lacks.",
                     captured.libraries.size(), finding.tried.size())
      << std::endl;
  if (finding.tried.empty() || !replay.failure_with(finding.tried)) return finding;

  const Libraries guilty =
      smallest_subset(finding.tried, [&](const Libraries& some) { return !some.empty() && replay.failure_with(some); });
  if (const auto confirmed = replay.failure_with(guilty)) {
    finding.cause = "libraries";
    finding.signature = to_string(confirmed->signature);
    finding.guilty = guilty;
  }
  return finding;
}

void print_list(std::ostream& out, std::string_view heading, const Libraries& libraries) {
  if (!libraries.empty()) out << heading << "\n";
  for (const std::string& library : libraries) out << "  " << printable(library) << "\n";
}

int print(const LibraryDiagnosis& finding, const fs::path& folder, std::ostream& out) {
  if (finding.cause == "installation") {
    fmt::print(out, "A clean process cannot create a context either ({}). Check the driver's installation.\n",
               finding.signature);
    return 3;
  }
  if (finding.cause == "kernel") {
    fmt::print(out, "The kernel fails in a clean process too ({}), so no library is at fault. Reduce it:\n  {}\n",
               finding.signature, shell_quote({"clshrink", "reduce", folder}));
    return 0;
  }
  if (finding.cause == "libraries") {
    print_list(out,
               finding.guilty.size() == 1 ? "\nThis library brings the failure back:"
                                          : "\nTogether, these libraries bring the failure back:",
               finding.guilty);
    fmt::print(out, "The failure is then: {}\nKeep {} out of the process that uses OpenCL, or try another version.\n",
               finding.signature, finding.guilty.size() == 1 ? "it" : "one of them");
    fmt::print(out, "`{}` writes the report for the vendor.\n", shell_quote({"clshrink", "report", folder}));
    return 0;
  }
  out << "\nNo set of these libraries brings the failure back reliably.\n"
         "Look at what else the program does: other threads, earlier OpenCL calls, the memory that it holds,\n"
         "or code that is linked into it.\n";
  print_list(out,
             "These libraries were not tried, since they are missing here or cannot be loaded outside the program:",
             finding.not_tried);
  return 1;
}

}  // namespace

int explain_captured_build(const fs::path& folder, const Argv& worker, std::ostream& out, const std::stop_token& stop) {
  CapturedBuild captured = read_captured_build(folder);
  if (!worker.empty()) captured.target.worker = worker;
  if (!captured.failed) {
    out << "This build did not fail in the program, so there is nothing to explain.\n";
    return 1;
  }
  out << "In the program: " << captured.failure << std::endl;

  if (captured.is_launch_mistake) {
    out << "That is a mistake in the program, not in the compiler.\n";
    return 0;
  }
  Replay replay(captured, stop);
  const LibraryDiagnosis finding = search(replay, captured, out);
  const int status = print(finding, folder, out);
  const nlohmann::json explanation{{"failure", captured.failure},      {"cause", finding.cause},
                                   {"signature", finding.signature},   {"libraries", finding.guilty},
                                   {"libraries_tried", finding.tried}, {"libraries_not_tried", finding.not_tried},
                                   {"builds", replay.builds()}};
  write_json(folder / "explanation.json", explanation, 1);
  return status;
}

LibraryClash confirm_library_clash(const fs::path& folder, const std::stop_token& stop) {
  const fs::path file = folder / "explanation.json";
  const Libraries guilty = fs::exists(file) ? read_json(file, 1).value("libraries", Libraries()) : Libraries();
  if (guilty.empty()) {
    throw BadInput(fmt::format(
        "{} is a captured build, and holds no reduction. Run `clshrink reduce` on it and report the result; or, if it "
        "fails only in its program, run `clshrink explain` on it first.",
        folder.string()));
  }
  const CapturedBuild captured = read_captured_build(folder);
  Replay replay(captured, stop);
  replay.limit_time_after(replay.build());
  const oracle::Build whole = replay.settings();
  for (const oracle::Build& build : {empty_build({}, {}, whole.limits), whole}) {
    replay.settings() = build;
    if (const auto verdict = replay.failure_with(guilty))
      return {guilty, captured.target, Runner(captured.target).facts(stop), build, *verdict};
  }
  throw BadInput(fmt::format("the libraries in {} no longer bring the failure back. Run `clshrink explain` again.",
                             file.string()));
}

}  // namespace clshrink
