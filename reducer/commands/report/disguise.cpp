#include "reducer/commands/report/disguise.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include "oracle/base/errors.h"
#include "oracle/base/to_re2.h"
#include "oracle/oclgrind.h"
#include "reducer/commands/report/public_words.h"
#include "reducer/engine/blow_up/measure/likeness.h"
#include "reducer/engine/builds/limits.h"
#include "reducer/engine/reduction/small_launch.h"

namespace clshrink {
namespace {

// A compiler inherits our environment. While this lives, that lacks the variables which a candidate has dropped.
class DroppedVariables {
 public:
  DroppedVariables(const ReportData& plain, const ReportData& candidate) {
    for (const auto& [name, value] : plain.target.environment) {
      const char* own = std::getenv(name.c_str());
      if (own == nullptr || candidate.target.environment.contains(name)) continue;
      dropped_[name] = own;
      unsetenv(name.c_str());
    }
  }
  DroppedVariables(const DroppedVariables&) = delete;
  DroppedVariables& operator=(const DroppedVariables&) = delete;
  ~DroppedVariables() {
    for (const auto& [name, value] : dropped_) setenv(name.c_str(), value.c_str(), 1);
  }

 private:
  Environment dropped_;
};

// A launch comes from the original kernel, so it may name parameters and fields that the reduction has cut.
void rename_launch(ReportData& data, const Names& names) {
  const std::set<std::string> in_kernel = words_in_text(data.kernel);
  const auto new_name = [&](const std::string& name) {
    return names.contains(name) ? names.at(name) : in_kernel.contains(name) ? name : "";
  };
  if (auto& launch = data.target.launch) {
    launch->kernel = new_name(launch->kernel);
    decltype(launch->argument_bytes) sizes;
    for (const auto& [name, bytes] : launch->argument_bytes) sizes[new_name(name)] = bytes;
    sizes.erase("");
    launch->argument_bytes = std::move(sizes);
  }
  if (!data.target.check) return;
  static const RE2 lane_or_index(R"(s[0-9a-fA-F]|[xyzwrgba]|\d+)");
  const auto rename = [&](std::string& text, const std::string& unnamed) {
    Names all;
    for (const std::string& word : words_in_text(text))
      all[word] = !new_name(word).empty() ? new_name(word) : RE2::FullMatch(word, lane_or_index) ? word : unnamed;
    text = replace_words(text, all);
  };
  oracle::LaunchData launch = *data.target.check->launch;
  rename(launch.kernel, "kernel");
  for (std::size_t index = 0; index < launch.arguments.size(); ++index) {
    rename(launch.arguments[index].name, fmt::format("argument{}", index));
    for (oracle::Field& field : launch.arguments[index].fields) rename(field.name, "field");
  }
  data.target.check->launch = std::make_shared<const oracle::LaunchData>(std::move(launch));
}

void rename_outside_kernel(ReportData& data, const Names& names) {
  rename_launch(data, names);
  if (data.law) {
    data.law->knob = replace_words(data.law->knob, names);
    for (GrowthLaw::Row& row : data.law->rows) row.setting = replace_words(row.setting, names);
  }
  if (const std::string match = data.target.match; replace_words(match, names) != match)
    data.target.match = fmt::format("{}|{}", match, replace_words(match, names));
}

// A compiler mangles and decorates names in many ways, so any symbol that holds a stand-in may differ as a whole.
bool differ_only_in_names(const std::string& disguised, const std::string& plain, const Names& names) {
  static const RE2 piece(R"((?s)([\w$.]+|.))", RE2::Latin1);
  std::string pattern;
  for (const std::string& text : matches_in(disguised, piece)) {
    const auto is_in_text = [&](const auto& name) {
      return has_name(text, name.second) || text.ends_with(name.second);
    };
    pattern += std::ranges::any_of(names, is_in_text) ? R"([\w$.\x80-\xff]+)" : RE2::QuoteMeta(text);
  }
  return RE2::FullMatch(plain, RE2(pattern, RE2::Latin1));
}

}  // namespace

bool DisguiseTester::is_same_failure(oracle::Verdict verdict, const Names& names) const {
  const oracle::Verdict& wanted = plain_.verdict;
  if (wanted.matched) return verdict.matched && verdict.outcome == wanted.outcome;
  const auto align = [&](std::string& text, const std::string& plain) {
    if (differ_only_in_names(text, plain, names)) text = plain;
  };
  oracle::Signature& signature = verdict.signature;
  align(signature.message, wanted.signature.message);
  for (std::size_t at = 0; at < std::min(signature.frames.size(), wanted.signature.frames.size()); ++at)
    align(signature.frames[at], wanted.signature.frames[at]);
  return plain_.failure()->is_shown_by(verdict);
}

std::optional<ReportData> DisguiseTester::built(ReportData candidate, const Names& names) const {
  const DroppedVariables dropped(plain_, candidate);
  const oracle::Target &target = candidate.target, &given = plain_.target;
  Runner runner(target, jobs_);
  // The journal would answer for no quick build.
  if (plain_.verdict.cost.wall_time >= slow_build) runner.keep_journal(reduced_.journal(target), "report", stop_);
  const auto repeat = [&](int attempts) {
    return runner.repeat_control(
        reduced_.build_of(candidate.kernel, candidate.options), attempts,
        [&](const oracle::Verdict& verdict) { return is_same_failure(verdict, names); }, stop_);
  };
  // Noise explains only a miss that is near the limit.
  const int attempts = reduced_.rate().builds_to_be_sure();
  Trial trial = repeat(attempts);
  const bool is_near = trial.last.over_limit || plain_.failure()->is_near_miss(trial.last.cost);
  if (!trial.shown && is_near) trial = repeat(reduced_.builds_to_be_sure() - attempts);
  if (!trial.shown) return std::nullopt;
  candidate.verdict = plain_.failure()->located(*trial.shown);

  // Without a variable or a launcher, another compiler may answer.
  const bool may_be_another =
      target.environment != given.environment || target.compiler->name() != given.compiler->name();
  if (!may_be_another) return candidate;
  oracle::DeviceInfo facts = runner.facts(stop_);
  if (target.compiler->traits().has_driver && oracle::versions_in(facts) != oracle::versions_in(plain_.facts))
    return std::nullopt;
  candidate.facts["compiler_version"] = facts["compiler_version"];
  return candidate;
}

std::optional<ReportData> DisguiseTester::failing(const std::string& kernel, const BuildWords& words,
                                                  const Names& names) const {
  ReportData candidate = with_build_words(plain_, words, plain_.target.compiler->users_folder());
  const bool is_same_target = candidate.target == plain_.target;
  candidate.kernel = kernel;
  rename_outside_kernel(candidate, names);
  try {
    return built(std::move(candidate), names);
  } catch (const UnusableTarget&) {
    if (is_same_target) throw;
    return std::nullopt;  // the compiler needs a word that was dropped or renamed
  }
}

void DisguiseTester::clear_data(ReportData& data) const {
  const DroppedVariables dropped(plain_, data);
  Runner runner(data.target);
  const auto fails = [&](const oracle::LaunchData& launch) {
    oracle::Build build = reduced_.build_of(data.kernel, data.options);
    build.launch = std::make_shared<const oracle::LaunchData>(launch);
    const oracle::Verdict verdict = runner.build(build, stop_);
    if (!data.failure()->is_shown_by(verdict)) return false;
    data.verdict = verdict;
    data.target.check->launch = build.launch;
    return true;
  };
  constexpr int tries = 100;
  const oracle::LaunchData given = *data.target.check->launch;
  if (const auto reads = oracle::Oclgrind().bytes_read(reduced_.build_of(data.kernel, data.options), given, stop_))
    fails(without_unread_bytes(given, *reads));
  if (!data_held_by(data).empty()) smallest_launch(*data.target.check->launch, fails, tries);
}

void DisguiseTester::measure_again(ReportData& data) const {
  if (data.likeness && !data.verdict.footprint.empty()) data.likeness = likeness(data.verdict.footprint, data.verdict);
  if (!data.law) return;
  constexpr double room = 1.5;
  const DroppedVariables dropped(plain_, data);
  Runner runner(data.target);
  for (GrowthLaw::Row& row : data.law->rows) {
    // A size that was stopped before is stopped at the same cost.
    const double factor = row.failed ? 1 : room;
    Limits limits = reduced_.patient_limits();
    limits = {std::max(limits.memory, row.cost.memory * factor), std::max(limits.time, row.cost.cpu_time * factor)};
    const std::string source = fmt::format("#define {} {}\n{}", data.law->knob, row.setting, data.kernel);
    const oracle::Verdict verdict = runner.build({source, data.options, limits}, stop_);
    row.cost = verdict.cost;
    row.failed = verdict.outcome != oracle::Outcome::builds;
  }
}

}  // namespace clshrink
