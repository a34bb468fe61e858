#include "oracle/oclgrind.h"

#include <re2/re2.h>

#include <ranges>

#include "oracle/base/errors.h"
#include "oracle/client/process.h"
#include "oracle/client/reference_source.h"
#include "oracle/compilers/device.h"
#include "oracle/oclgrind_plugin/protocol_json.h"

namespace clshrink::oracle {
namespace {

std::string our_plugin() try { return own_file("libclshrink-oclgrind.so"); } catch (const UnusableTarget&) {
  throw UnusableTarget(
      "kernels run on Oclgrind first, and this clshrink was built without its plugin for Oclgrind. Install "
      "liboclgrind-dev and the headers of the LLVM that Oclgrind uses, as scripts/setup does, and build again.");
}

// Every variable that Oclgrind reads is set, so that none of the user's reaches it. The plugin makes the checks and
// collects the messages.
Environment oclgrind_settings(const std::string& driver) {
  Environment settings{{"OCL_ICD_VENDORS", driver},
                       {"OCL_ICD_FILENAMES", driver},
                       {"OCLGRIND_PLUGINS", our_plugin()},
                       {"OCLGRIND_BUILD_OPTIONS", ""},
                       {"OCLGRIND_LOG", "/dev/null"},
                       {"OCLGRIND_NUM_THREADS", "1"},
                       {"OCLGRIND_COMPUTE_UNITS", "1"},
                       {"OCLGRIND_GLOBAL_MEM_SIZE", "2000000000"},
                       {"OCLGRIND_CONSTANT_MEM_SIZE", "2000000000"},
                       {"OCLGRIND_LOCAL_MEM_SIZE", "4000000"},
                       {"OCLGRIND_MAX_WGSIZE", "8192"}};
  for (const char* name : {"CHECK_API", "DATA_RACES", "DISABLE_PCH", "DUMP_SPIR", "INST_COUNTS", "INTERACTIVE",
                           "MAX_ERRORS", "QUICK", "UNINITIALIZED"})
    settings[std::string("OCLGRIND_") + name] = "0";
  return settings;
}

// Its driver is not registered with the loader. It lies in a folder beside that of its program.
Target oclgrind_target() {
  const char* path = std::getenv("PATH");
  for (const auto folder : std::views::split(std::string_view(path != nullptr ? path : "/usr/bin"), ':')) {
    for (const char* name : {"../lib/oclgrind/liboclgrind-rt-icd.so", "../lib/liboclgrind-rt-icd.so"}) {
      const std::string driver = std::filesystem::path(folder.begin(), folder.end()) / name;
      if (std::error_code ignored; std::filesystem::exists(driver, ignored))
        return {.compiler = Device{"Oclgrind"}, .environment = oclgrind_settings(driver)};
    }
  }
  throw UnusableTarget(
      "kernels run on Oclgrind first, and it is not installed. Install the package oclgrind. Debian 13 has none: "
      "there, build it from https://github.com/jrprice/Oclgrind, put it on the PATH, and build clshrink again.");
}

bool has_option(const Build& build, std::string_view name) {
  return std::ranges::any_of(build.options, [&](const BuildOption& option) { return option.value == name; });
}

plugin::Plan completed(plugin::Plan plan, const Build& build, const LaunchData& launch) {
  const bool is_fast = has_option(build, "-cl-fast-relaxed-math");
  plan.is_relaxed = is_fast || has_option(build, "-cl-unsafe-math-optimizations");
  plan.is_finite = is_fast || has_option(build, "-cl-finite-math-only");
  plan.ignores_sign_of_zero = plan.is_relaxed || has_option(build, "-cl-no-signed-zeros");
  plan.has_free_group_size = launch.local_size.empty();
  for (std::size_t index = 0; index < launch.arguments.size(); ++index)
    for (const auto& [offset, size] : launch.arguments[index].unset)
      plan.never_written.push_back({index, offset, size});
  return plan;
}

// An optimiser hides undefined behaviour, so none runs. But only under -O1 does Clang mark the types of accesses and
// the lifetimes of variables. Another vendor's options would be refused, so only the macros are passed on.
Build for_oclgrind(const Build& build, const Oclgrind::Settings& settings) {
  std::string source = build.source;
  if (source.starts_with("\xEF\xBB\xBF")) source.erase(0, 3);
  source = macro_directives(build.options) + definitions_of(settings.macros) + "#line 1\n" + source;
  if (has_option(build, "-cl-single-precision-constant")) source = with_single_precision_constants(source);
  source.append("\n").append(plugin::plan_marker).append(nlohmann::json(settings.plan).dump());
  return {
      std::move(source),
      parse_options("-O1 -disable-llvm-passes -Wno-everything -Wunsequenced -Winteger-overflow -Wreturn-stack-address"),
      build.limits, build.cold};
}

// Undefined behaviour that leaves no trace in the instructions.
plugin::Remark warning_in(const std::string& log) {
  static const RE2 warning(R"((?m)^(.*):(\d+):\d+: warning: .*(unsequenced|overflow in expression|address of stack))");
  plugin::Place place;
  std::string kind;
  if (!RE2::PartialMatch(log, warning, &place.file, &place.line, &kind)) return {};
  if (kind == "unsequenced") return {"a variable that one expression changes and uses in no defined order", {place}};
  if (kind == "address of stack") return {"a function that returns the address of its own variable", {place}};
  return {"a signed overflow in a constant expression", {place}};
}

void put_in_users_terms(Simulation& run, const SourceLines& lines) {
  plugin::Observations& seen = run.seen;
  if (seen.undefined.text.empty()) seen.undefined = warning_in(run.verdict.log);
  for (plugin::Remark* remark : {&seen.fault, &seen.undefined, &seen.unvouched, &seen.free_path})
    remark->text += lines.in_words(remark->places);
  for (plugin::Remark& cause : seen.causes) cause.text += lines.in_words(cause.places);
  for (const auto& [place, has_run] : seen.lines)
    for (const std::size_t end : lines.ends_of(place)) run.coverage[end] |= has_run;
  if (!seen.fault.text.empty()) run.verdict.log = lines.quote(seen.fault.places);
}

// Empty if the kernel has ended cleanly.
std::string complaint_about(const Simulation& run) {
  if (!run.seen.fault.text.empty()) return "Oclgrind finds a bug in the kernel itself: " + run.seen.fault.text;
  std::string reason = run.seen.obstacle;
  if (!reason.empty() || RE2::PartialMatch(run.verdict.log, R"(OCLGRIND FATAL ERROR.*\n(.*))", &reason))
    return "Oclgrind cannot run the kernel: " + reason;
  if (run.is_too_slow)
    return "the kernel does not end in time on Oclgrind, which is a thousand times slower than a device";
  return run.verdict.outcome == Outcome::builds ? "" : "Oclgrind cannot run the kernel: " + run.verdict.message;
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

Oclgrind::Oclgrind() : oracle_(oclgrind_target()) {}

Simulation Oclgrind::run(const Build& build, const LaunchData& launch, Settings settings, const std::stop_token& stop) {
  oracle_.on_activity(settings.on_activity);
  settings.plan = completed(std::move(settings.plan), build, launch);
  std::optional<LaunchData> with_groups;
  if (launch.local_size.empty()) with_groups.emplace(launch).local_size = launch.definite_local_size();
  Build own = for_oclgrind(build, settings);
  const auto run_once = [&] {
    return oracle_.run(own, with_groups ? *with_groups : launch, {settings.deadline}, stop);
  };

  // Oclgrind has no OpenCL C 3.0, and in 2.0 it cannot follow generic pointers. So 1.2 is tried first.
  Run done = run_once();
  const bool is_newer = std::ranges::any_of(build.options, [](const BuildOption& option) {
    return option.value.starts_with("-cl-std=") && !option.value.starts_with("-cl-std=CL1");
  });
  if (is_newer && done.observations.empty() && done.verdict.outcome != Outcome::wrong_result) {
    own.options = own.options + parse_options("-cl-std=CL2.0");
    own.cold = false;
    done = run_once();
  }
  if (done.verdict.outcome == Outcome::builds && done.observations.empty())
    throw UnusableTarget("Oclgrind has not loaded clshrink's plugin. Build clshrink again with this Oclgrind.\n" +
                         done.verdict.log);

  // Its process would keep the memory of a large launch while the device needs as much.
  if (done.verdict.cost.memory > Bytes{400 << 20}) oracle_ = Oracle(oclgrind_target());

  Simulation run{std::move(done.verdict), std::move(done.buffers), done.time};
  if (!done.observations.empty()) run.seen = nlohmann::json::from_msgpack(done.observations);
  run.is_too_slow =
      run.seen.is_endless || run.verdict.outcome == Outcome::wrong_result || run.verdict.outcome == Outcome::time;
  put_in_users_terms(run, SourceLines(build.source, settings.source_name));
  if (const std::string complaint = complaint_about(run); !complaint.empty())
    run.verdict = as_refusal(run.verdict, complaint);
  return run;
}

std::optional<std::vector<std::vector<ByteRange>>> Oclgrind::bytes_read(const Build& build, const LaunchData& launch,
                                                                        const std::stop_token& stop) {
  const Simulation simulation = run(build, launch, {build.limits.time, {.lists_reads = true}}, stop);
  if (simulation.verdict.outcome != Outcome::builds) return std::nullopt;
  std::vector<std::vector<ByteRange>> ranges(launch.arguments.size());
  for (const auto& [argument, offset, size] : simulation.seen.reads) {
    const std::uint64_t end = std::min<std::uint64_t>(offset + size, launch.arguments.at(argument).bytes.size());
    if (offset < end) ranges[argument].push_back({offset, end - offset});
  }
  return ranges;
}

}  // namespace clshrink::oracle
