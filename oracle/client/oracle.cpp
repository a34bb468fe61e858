#include "oracle/oracle.h"

#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>

#include <fmt/ranges.h>
#include "oracle/base/errors.h"
#include "oracle/base/text.h"
#include "oracle/base/to_re2.h"
#include "oracle/client/result_checker.h"
#include "oracle/client/worker_connection.h"
#include "oracle/client/worker_requests.h"
#include "oracle/compilers/command_options.h"
#include "oracle/compilers/ocloc.h"
#include "oracle/diagnose/classify.h"
#include "oracle/diagnose/macro_probe.h"
#include "oracle/diagnose/stack.h"

namespace clshrink::oracle {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

// For questions that build nothing of the user's.
constexpr Limits question_limits{Bytes{std::uint64_t{4} << 30}, 60s};
constexpr Limits version_limits{question_limits.memory, 2s};
constexpr std::uint64_t tolerated_growth = 256 << 20;

Message ask_system(Connection& connection, const std::stop_token& stop) {
  return connection.ask(Message().add("kind", "system"), stop);
}

DeviceInfo system_facts(Connection& connection, const std::stop_token& stop) {
  const Message reply = ask_system(connection, stop);
  DeviceInfo facts;
  for (const char* name : {"os", "display_drivers"})
    if (!reply.text(name).empty()) facts[name] = printable(reply.text(name));
  return facts;
}

Message ask_driver(Connection& connection, const Target& target, std::string_view task, const std::stop_token& stop) {
  // In a new process, since one that has built may have loaded more libraries.
  Message reply =
      connection.ask(driver_request(target, Message().add("task", task), question_limits).add("fresh", 1), stop);
  if (reply.text("ending") == "answered") return reply;
  const Verdict verdict =
      Classifier()({.kind = Attempt::Kind::driver, .finished = finished_in(reply, {}), .limits = question_limits}, "");
  throw UnusableTarget(fmt::format(
      "a driver failed when it was only asked for its devices: {}. Check its installation.", verdict.message));
}

DeviceInfo facts_in(const Message& description) {
  DeviceInfo facts;
  const Message fields = Message::decode(description.text("facts"));
  for (const auto& [name, value] : fields.fields())
    if (!trim(value).empty()) facts[printable(name)] = printable(trim(value));
  return facts;
}

Attempt attempt_in(const Message& reply, const Target& target, const Limits& limits, Seconds wall_time) {
  Attempt attempt{.finished = finished_in(reply, wall_time), .limits = limits};
  if (target.is_script()) attempt.kind = Attempt::Kind::script;
  if (reply.has("stage")) attempt.stage = printable(reply.text("stage"));
  if (target.compiler->traits().has_driver) {
    attempt.kind = Attempt::Kind::driver;
    if (!reply.has("stage")) attempt.stage = "context";
    if (reply.text("ending") == "answered") attempt.status = reply.number("status");
    attempt.launch_mistake = printable(reply.text("launch_mistake"));
  }
  if (const std::string scratch = reply.text("scratch"); !scratch.empty())
    attempt.finished.output = worker::replace_all(attempt.finished.output, scratch, "");
  return attempt;
}

// nvcc tells it only in its fourth line. hipcc tells that of HIP, and then that of the Clang which it runs.
std::string version_in(const std::vector<std::string_view>& lines) {
  static const RE2 version(R"((?i)(?:version|release):? \d+\.\d)"), clang(R"(clang version \d)");
  const auto line_with = [&](const RE2& pattern) {
    return std::ranges::find_if(lines, [&](std::string_view text) { return RE2::PartialMatch(to_re2(text), pattern); });
  };
  const auto first = line_with(version), behind = line_with(clang);
  if (first == lines.end()) return std::string(lines.front());
  return behind == first || behind == lines.end() ? std::string(*first) : fmt::format("{}; {}", *first, *behind);
}

// Decides when the process that holds the driver must give way to a new one.
class RestartPolicy {
 public:
  bool needs_new_process(const Build& build) const {
    // Restart the driver once its leaks fill half of the room under the limit, or a kernel would be blamed for them.
    const std::uint64_t limit = build.limits.memory.count > 0 ? build.limits.memory.count : UINT64_MAX;
    const std::uint64_t room = limit - std::min(limit, min_resident_);
    const bool grown = resident_ >= min_resident_ + std::min(tolerated_growth, room / 2);
    return has_built_ && (build.cold || driver_is_suspect_ || grown);
  }

  bool was_warm(const Message& reply) const { return has_built_ && reply.number("reused") != 0; }

  void note(const Message& reply, const Verdict& verdict) {
    has_built_ = reply.text("ending") == "answered";
    if (!has_built_) return;
    resident_ = static_cast<std::uint64_t>(reply.number("resident"));
    min_resident_ = std::min(min_resident_, resident_);
    driver_is_suspect_ = !verdict.stack.empty() || verdict.outcome == Outcome::crash || verdict.stage == "context" ||
                         (verdict.stage == "launch" && !reply.has("run_time"));
  }

 private:
  bool has_built_ = false, driver_is_suspect_ = false;
  std::uint64_t resident_ = 0, min_resident_ = UINT64_MAX / 2;
};

// The files that all the builds behind one verdict have used.
struct Observation {
  UsedFiles files;
  bool is_complete = true;

  void add(const Message& reply) {
    const Argv uses = reply.all("use"), states = reply.all("state");
    is_complete &= !uses.empty();
    for (std::size_t at = 0; at < uses.size(); ++at) files.try_emplace(uses[at], states.at(at));
  }
};

// One compiler behind one worker.
class Builder {
 public:
  explicit Builder(Target target) : connection(target.worker), target_(std::move(target)), classify_(target_.match) {}

  std::pair<Verdict, Message> build(const Build& build, Message extra, const std::stop_token& stop) {
    const auto start = Clock::now();
    Build longer = build;
    longer.limits.time += build.overtime;
    Message request = build_request(target_, longer, extra).add("fresh", restart_policy_.needs_new_process(build));
    extra = {};  // a launch's data is large, and the request has a copy
    if (build.profiled) request.add("sampled_frames", build.sampled_frames);
    if (observation != nullptr) request.add("observe", 1);
    Message reply = connection.ask(request.add("progress", 1), stop);
    if (observation != nullptr) observation->add(reply);
    Verdict verdict = classify_(attempt_in(reply, target_, build.limits, Clock::now() - start), build.source);
    if (build.overtime > Seconds() && verdict.outcome == Outcome::builds && verdict.cost.cpu_time > build.limits.time)
      verdict = cut_off(verdict, Resource::time, build.limits);
    verdict.profile = profile_in(reply);
    verdict.warm = restart_policy_.was_warm(reply);
    restart_policy_.note(reply, verdict);
    return {std::move(verdict), std::move(reply)};
  }

  Connection connection;
  std::shared_ptr<Observation> observation;  // where builds are noted; null for none

 private:
  Target target_;
  Classifier classify_;
  RestartPolicy restart_policy_;
};

// ocloc's front end, for the route by way of SPIR-V.
Target spirv_maker(const Target& target) {
  return {target.compiler->traits().makes_spirv ? target.compiler : Ocloc("tgllp"), target.match, target.worker,
          target.environment, target.sandbox};
}

}  // namespace

struct Oracle::State {
  explicit State(const Target& target) : target(target), builder(target), front_end(spirv_maker(target)) {}

  Target target;
  Builder builder, front_end;
  std::optional<ResultChecker> checker;
  std::optional<DeviceInfo> facts;

  Verdict build(Oracle& oracle, const Build& build, const std::stop_token& stop) {
    if (target.check && build.is_run) {
      if (!checker) checker.emplace(target);
      return checker->check(oracle, build, builder.connection.on_activity, stop);
    }
    if (!target.via_spirv) return builder.build(build, {}, stop).first;

    const auto [first, reply] = front_end.build(build, Message().add("to_spirv", 1), stop);
    if (first.outcome != Outcome::builds) return first;
    Verdict verdict = builder.build(build, Message().add("spirv", reply.text("spirv")), stop).first;
    verdict.warm |= first.warm;
    verdict.cost = {std::max(first.cost.memory, verdict.cost.memory), first.cost.cpu_time + verdict.cost.cpu_time,
                    first.cost.wall_time + verdict.cost.wall_time};
    return verdict;
  }
};

Oracle::Oracle(Target target) {
  validate(target);
  state_ = std::make_unique<State>(std::move(target));
}

Oracle::Oracle(Oracle&&) noexcept = default;
Oracle& Oracle::operator=(Oracle&&) noexcept = default;
Oracle::~Oracle() = default;

Verdict Oracle::build(const Build& build, const std::stop_token& stop) {
  // A second device has a worker of its own, whose files would be missed.
  const bool is_alone = !state_->target.check || !state_->target.check->reference_device;
  const auto observation = build.is_observed && is_alone ? std::make_shared<Observation>() : nullptr;
  state_->builder.observation = state_->front_end.observation = observation;
  Verdict verdict = state_->build(*this, build, stop);
  state_->builder.observation = state_->front_end.observation = nullptr;
  if (observation && observation->is_complete) verdict.used_files = observation->files;
  return verdict;
}

Run Oracle::run(const Build& build, const LaunchData& launch, const RunPlan& plan, const std::stop_token& stop) {
  auto [verdict, reply] = state_->builder.build(build, run_request(launch, plan), stop);
  if (reply.has("past_deadline")) verdict.outcome = Outcome::wrong_result;
  return {std::move(verdict), reply.all("buffer"), std::chrono::nanoseconds(reply.number("run_time")),
          reply.text("observations")};
}

std::optional<std::map<std::string, std::string>> Oracle::predefined_macros(const std::vector<std::string>& names,
                                                                            const BuildOptions& options,
                                                                            const std::stop_token& stop) {
  if (state_->target.is_script()) return std::nullopt;
  return macros_in(state_->builder.build({macro_probe(names), options, question_limits, false}, {}, stop).first.log);
}

std::string Oracle::spirv_of(const Build& build, const std::stop_token& stop) {
  return state_->front_end.build(build, Message().add("to_spirv", 1), stop).second.text("spirv");
}

void Oracle::on_progress(std::function<void(const Cost&)> callback) {
  state_->builder.connection.on_progress = std::move(callback);
}

void Oracle::on_activity(std::function<void(const std::string&)> callback) {
  state_->builder.connection.on_activity = std::move(callback);
}

std::string Oracle::identify(const std::string& file, const std::stop_token& stop) {
  constexpr const char* script = R"sh(exec 2>/dev/null
    package=$(dpkg-query -S "$(realpath "$1")" | cut -d: -f1)
    if [ -n "$package" ]; then dpkg-query -W -f '${Package} ${Version}\n' "$package"; else rpm -qf --quiet "$1" && rpm -qf "$1"; fi
    readelf -n "$1" | sed -n 's/.*Build ID:/build id/p')sh";
  if (!file.starts_with('/')) return "";  // on Windows
  // On a connection of its own, so that a warm driver stays loaded.
  const Message request = work_request("run", question_limits, {}).add_all("word", {"sh", "-c", script, "sh", file});
  const std::string output = printable(Connection(state_->target.worker).ask(request, stop).text("log"));
  return fmt::format("{}", fmt::join(lines_of(output), ", "));
}

DeviceInfo Oracle::facts(const std::stop_token& stop) {
  const Target& target = state_->target;
  Connection& connection = state_->builder.connection;
  if (state_->facts) return *state_->facts;
  DeviceInfo facts;
  if (target.compiler->traits().has_driver) {
    const Message description = ask_driver(connection, target, "describe", stop);
    facts = facts_in(description);
    if (const auto file = facts.extract("compiler_file")) {
      if (const std::string identity = identify(file.mapped(), stop); !identity.empty())
        facts["compiler_version"] += fmt::format(" ({})", identity);
    }
  } else {
    facts["compiler"] = printable(to_string(target));
  }
  if (Argv command = target.compiler->invoke(target, {}).command; !command.empty() && !target.is_script()) {
    command.resize(place_of_compiler(command) + 1);
    command.emplace_back("--version");
    const Message request = program_request(target, command, version_limits);
    const ProcessResult version = finished_in(connection.ask(request, stop), {});
    const auto lines = lines_of(version.output);
    if (version.ending == Ending::exited && version.code == 0 && !lines.empty())
      facts["compiler_version"] = printable(version_in(lines).substr(0, 200));
  }
  facts.merge(system_facts(connection, stop));
  return state_->facts.emplace(facts);
}

std::string Oracle::fingerprint(const std::stop_token& stop) {
  const Target& target = state_->target;
  DeviceInfo known = facts(stop);
  std::string text = versions_in(known) + known["display_drivers"] + '\n';
  Environment variables = target.environment;
  variables.merge(environment_from(ask_system(state_->builder.connection, stop).all("variable")));
  // ocloc and NVRTC are loaded without OpenCL's loader.
  const bool ignores_loader = target.compiler->traits().has_driver && !target.is_device();
  for (const auto& [name, value] : variables) {
    if (target.added_variables.contains(name) ||
        !(is_harmless(name) || (ignores_loader && name.starts_with("OCL_ICD_"))))
      text += fmt::format("{}={}\n", name, value);
  }
  return text;
}

UsedFiles Oracle::changed_among(const UsedFiles& files, const std::stop_token& stop) {
  Message request;
  for (const auto& [use, state] : files) request.add("use", use);
  const Argv states = state_->builder.connection.ask(request.add("kind", "states"), stop).all("state");
  UsedFiles changed;
  std::size_t at = 0;
  for (const auto& file : files)
    if (states.at(at++) != file.second) changed.insert(file);
  return changed;
}

Limits Oracle::default_limits(const std::stop_token& stop) {
  const Bytes free{static_cast<std::uint64_t>(ask_system(state_->builder.connection, stop).number("free_memory"))};
  return {free * 0.75, 10min};
}

DeviceList list_devices(const Argv& worker, const Environment& environment) {
  Connection connection(worker);
  const DeviceInfo system = system_facts(connection, {});
  const Message reply = ask_driver(connection, {.worker = worker, .environment = environment}, "list", {});
  DeviceList list{.complaints = reply.all("complaint")};
  for (const std::string& device : reply.all("device"))
    list.devices.emplace_back(facts_in(Message::decode(device))).insert(system.begin(), system.end());
  return list;
}

std::vector<std::string> missing_protections(const Target& target) {
  if (!target.sandbox || target.is_script()) return {};
  Connection connection(target.worker);
  return ask_system(connection, {}).all("missing_protection");
}

}  // namespace clshrink::oracle
