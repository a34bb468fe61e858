#include "reducer/batch/run/entry_runner.h"

#include <fmt/format.h>

#include "oracle/base/errors.h"
#include "reducer/report/report.h"
#include "reducer/storage/own_bug.h"

namespace clshrink::batch {
namespace {

namespace fs = std::filesystem;
using oracle::Outcome;
using oracle::Verdict;
using State = Record::State;

std::string clipped(const std::string& text) {
  constexpr std::size_t max_bytes = 600;
  return text.size() > max_bytes ? text.substr(0, max_bytes) + "..." : text;
}

State state_after(const BuildSpec& spec, const Verdict& verdict) {
  if (verdict.outcome == Outcome::builds) return State::builds;
  if (verdict.outcome == Outcome::inconclusive) throw BadInput("inconclusive: " + verdict.message + '.');
  if (verdict.matched) return State::failing;
  if (verdict.outcome == Outcome::source_error) return State::source_error;
  if (spec.target.match.empty()) return State::failing;
  throw BadInput(fmt::format("it fails ({}), but nothing in the log matches --match.", to_string(verdict.signature)));
}

}  // namespace

Record EntryRunner::take_turn(const WorkItem& turn, const Entry& entry, Record record, const StopTokens& stops) {
  if (turn.is_retry) runner_.reset();
  record.outage.clear();
  record.began_healthy = false;
  Record before = record;
  try {
    connect(entry, stops.search);
    record.began_healthy = before.began_healthy = true;
    record.state == State::unchecked ? check(turn, entry, record, stops.search) : reduce(entry, record, stops);
    return record;
  } catch (const Interrupted&) {
    record = before;
  } catch (const UnusableTarget& error) {
    record.outage = clipped(error.what());
  } catch (const NoFailure&) {
    record.skip_reason = fmt::format("it failed once ({}), but not again.", to_string(record.signature));
  } catch (const std::exception& error) {
    record.skip_reason = clipped(describe(error));
    if (record.state == State::failing)
      record.skip_reason =
          fmt::format("it fails ({}), but cannot be reduced: {}", to_string(record.signature), record.skip_reason);
    if (!stops.search.stop_requested()) return record;
  }
  runner_.reset();
  // A shutdown or a cancelled task signals our children too, and their deaths say nothing about the entry.
  return stops.search.stop_requested() ? before : record;
}

void EntryRunner::connect(const Entry& entry, const std::stop_token& stop) {
  BuildSpec spec = entry.spec();
  if (!runner_ || runner_->target() != spec.target) {
    load_launch(spec, stop);
    is_healthy_ = false;
    runner_.emplace(spec.target);
  }
  if (!is_healthy_) build_empty_kernel(spec, stop);
  is_healthy_ = true;
}

void EntryRunner::check(const WorkItem& turn, const Entry& entry, Record& record, const std::stop_token& stop) {
  const BuildSpec spec = entry.spec();
  const Input input = read_input(spec, Reading::to_build, passes_, *runner_, stop);
  std::vector<std::string> headers;
  for (std::size_t file = 1; file < input.source.files.size(); ++file) headers.push_back(input.source.files[file].path);
  const Digest stamp = stamp_of(entry, headers);

  Limits limits = spec.limits(runner_->default_limits(stop));
  const bool is_capped = !spec.max_memory && turn.is_capped && turn.memory < limits.memory;
  if (is_capped) limits.memory = turn.memory;
  const Verdict verdict = runner_->build({input.source.text, without_headers(spec.options), limits}, stop);
  if (is_capped && verdict.over_limit && verdict.outcome == Outcome::memory) {
    record.needs_all_memory = true;
    return;
  }
  refuse_missing_header(input, verdict);
  check_target_alive(spec, verdict, stop);

  const std::string cause = cause_of_source_error(input, verdict);
  record = {.state = state_after(spec, verdict),
            .outcome = verdict.outcome,
            .signature = verdict.signature,
            .message = clipped(cause.empty() ? verdict.message : cause),
            .headers = std::move(headers),
            .stamp = stamp,
            .compiler_fingerprint = runner_->fingerprint(stop),
            .bytes = input.source.text.size(),
            .cost = verdict.cost,
            .began_healthy = true};
}

void EntryRunner::reduce(const Entry& entry, Record& record, const StopTokens& stops) {
  const BuildSpec spec = entry.spec();
  const fs::path folder = batch_folder_ / result_folder_of(entry, record);
  // One build at a time, so that the result does not depend on how busy the batch is.
  const Result result = clshrink::reduce(
      spec, folder, {.jobs = 1},
      {.on_builds = {[&](const Verdict& verdict) { check_target_alive(spec, verdict, stops.at_once); }}}, stops);
  record.own_faults = write_report(folder, {}, passes_, stops.at_once).own_faults;
  if (result.status == Result::Status::finished) record.state = State::reduced;
  record.outcome = result.verdict.outcome;
  record.signature = result.verdict.signature;
  record.tokens = result.after.tokens;
  record.spent = result.time;
  record.met_others = !result.other_failures.empty();
}

// A dead device fails on any kernel, so a failure counts only if an empty kernel still builds after it.
void EntryRunner::check_target_alive(const BuildSpec& spec, const Verdict& verdict, const std::stop_token& stop) {
  if (verdict.outcome == Outcome::builds) return;
  if (verdict.stage == "context") throw UnusableTarget("no context can be made: " + verdict.message);
  if (verdict.signature.message.find("SIGTERM") != std::string::npos)
    throw UnusableTarget("another program ended the compiler with SIGTERM");
  build_empty_kernel(spec, stop);
}

void EntryRunner::build_empty_kernel(const BuildSpec& spec, const std::stop_token& stop) {
  // The user's limits may be too tight for any kernel, which is no fault of the target.
  Limits limits = runner_->default_limits(stop);
  limits.time = std::clamp(spec.timeout.value_or(limits.time), Seconds(10), Seconds(60));
  const auto build = [&](const BuildOptions& options) {
    oracle::Build control = oracle::empty_build(options, limits);
    control.cold = false;
    return runner_->build(control, stop);
  };
  const BuildOptions options = without_headers(spec.options);
  const Verdict verdict = build(options);
  if (verdict.outcome == Outcome::builds) return;
  if (verdict.matched) throw BadInput("--match also matches the log of an empty kernel. Narrow the pattern.");
  // The device may have come back in between, so the options must fail a second time to be blamed.
  if (!options.empty() && build({}).outcome == Outcome::builds && build(options).outcome != Outcome::builds)
    throw BadInput(fmt::format("its options fail on an empty kernel too: {}", verdict.message));
  throw UnusableTarget(fmt::format("an empty kernel fails too: {}", verdict.message));
}

}  // namespace clshrink::batch
