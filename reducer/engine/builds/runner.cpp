#include "reducer/engine/builds/runner.h"

#include <fmt/format.h>

#include "oracle/diagnose/macro_probe.h"
#include "oracle/json.h"
#include "reducer/engine/builds/build_spec.h"
#include "reducer/engine/builds/limits.h"
#include "reducer/support/storage/digest.h"

namespace clshrink {
namespace {

Trial repeat_until(const VerdictTest& is_wanted, int attempts, const std::function<oracle::Verdict()>& build) {
  Trial trial;
  for (int attempt = 0; attempt < attempts && !trial.shown; ++attempt) {
    trial.last = build();
    if (is_wanted(trial.last)) trial.shown = trial.last;
    if (trial.last.outcome == oracle::Outcome::source_error) break;
  }
  return trial;
}

}  // namespace

Runner::Runner(oracle::Target target, unsigned jobs, Listeners listeners)
    : target_(std::move(target)),
      listeners_(std::move(listeners)),
      jobs_(jobs),
      pool_(jobs, [this](unsigned slot, const oracle::Build& build, const std::stop_token& stop) {
        return oracles_[slot].build(build, stop);
      }) {
  while (oracles_.size() < jobs) {
    oracles_.emplace_back(target_).on_progress(listeners_.on_running_build);
    oracles_.back().on_activity(listeners_.on_activity);
  }
}

Runner::Runner(BuildPool::Compiler compiler, const Limits& default_limits, unsigned jobs)
    : jobs_(jobs), default_limits_(default_limits), fingerprint_("a model"), pool_(jobs, std::move(compiler)) {
  pool_.share_memory(default_limits.memory);
}

std::string Runner::fingerprint(const std::stop_token& stop) {
  if (fingerprint_.empty()) fingerprint_ = fmt::format("{:016x}", digest_of(oracles_.at(0).fingerprint(stop)));
  return fingerprint_;
}

Limits Runner::default_limits(const std::stop_token& stop) {
  if (!default_limits_) pool_.share_memory(default_limits_.emplace(oracles_.at(0).default_limits(stop)).memory);
  return *default_limits_;
}

unsigned Runner::fit_jobs(Bytes limit, const std::stop_token& stop) {
  jobs_ = static_cast<unsigned>(std::clamp<std::uint64_t>(default_limits(stop).memory.count / limit.count, 1, jobs_));
  pool_.use_at_most(jobs_);
  return jobs_;
}

void Runner::keep_journal(const std::filesystem::path& file, const std::string& command, const std::stop_token& stop) {
  const std::string compiler = fingerprint(stop);
  std::filesystem::create_directories(file.parent_path());
  journal_.emplace(file, command, compiler,
                   [&](const oracle::UsedFiles& files) { return changed_among(files, stop).empty(); });
}

oracle::Verdict Runner::build_now(const oracle::Build& build, const std::stop_token& stop, const Speculator& guess) {
  if (jobs_ > 1) default_limits(stop);  // the pool's memory budget
  oracle::Verdict verdict = pool_.build(build, stop, guess);
  ++new_builds_;
  if (listeners_.on_verdict) listeners_.on_verdict(verdict);
  return verdict;
}

oracle::Verdict Runner::build(const oracle::Build& build, const std::stop_token& stop, const Speculator& guess) {
  if (!journal_) return build_now(build, stop, guess);
  std::optional<oracle::Verdict> earlier = journal_->take(build);
  is_replaying_ = earlier.has_value();
  if (earlier) return std::move(*earlier);

  const Speculator unknown = [&] {
    std::optional<oracle::Build> next = guess ? guess() : std::nullopt;
    while (next && journal_->find(*next) != nullptr) next = guess();
    if (next) next->is_observed = journal_->wants_observation();
    return next;
  };
  oracle::Build request = build;
  request.is_observed = journal_->wants_observation();
  return journal_->add(build, build_now(request, stop, unknown), jobs_);
}

Trial Runner::repeat(const oracle::Build& build, int attempts, const VerdictTest& is_wanted,
                     const std::stop_token& stop, const Speculator& guess) {
  const Speculator next = guess ? guess : speculate_on(build, attempts - 1);
  return repeat_until(is_wanted, attempts, [&] { return this->build(build, stop, next); });
}

Trial Runner::repeat_control(const oracle::Build& build, int attempts, const VerdictTest& is_wanted,
                             const std::stop_token& stop, const Speculator& guess) {
  return repeat_until(is_wanted, attempts, [&] {
    const Journal::Entry* earlier = journal_ ? journal_->find(build) : nullptr;
    const bool is_quick = earlier != nullptr && earlier->verdict.cost.wall_time < slow_build;
    return is_quick ? build_now(build, stop, {}) : this->build(build, stop, guess);
  });
}

std::optional<std::map<std::string, std::string>> Runner::predefined_macros(const std::vector<std::string>& names,
                                                                            const BuildOptions& options,
                                                                            const std::stop_token& stop) {
  if (target_.is_script()) return std::nullopt;
  return oracle::macros_in(build({.source = oracle::macro_probe(names, language_of(target_).device_error),
                                  .options = options,
                                  .limits = front_end_limits,
                                  .cold = false,
                                  .is_run = false},
                                 stop)
                               .log);
}

Digest digest_of_target(const oracle::Target& target) {
  Digest digest = digest_of(to_text(target));
  if (target.check) {
    const oracle::LaunchData& launch = *target.check->launch;
    digest = digest_of(to_text(nlohmann::json{launch.global_size, launch.local_size, launch.global_offset}), digest);
    for (const oracle::Argument& argument : launch.arguments) digest = digest_of(argument.bytes, digest);
  }
  return digest;
}

std::filesystem::path journal_for(const oracle::Target& target, const std::filesystem::path& folder) {
  return folder / fmt::format("journals/{:016x}.jsonl", digest_of_target(target));
}

}  // namespace clshrink
