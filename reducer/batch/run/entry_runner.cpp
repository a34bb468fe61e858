#include "reducer/batch/run/entry_runner.h"

#include <fmt/format.h>

#include "oracle/base/errors.h"
#include "reducer/report/report.h"
#include "reducer/storage/own_bug.h"

namespace clshrink::batch {
namespace {

namespace fs = std::filesystem;
using oracle::Outcome;
using oracle::UnusableTarget;
using oracle::Verdict;
using State = Record::State;

std::string clipped(const std::string& text) {
  constexpr std::size_t most_bytes = 600;
  return text.size() > most_bytes ? text.substr(0, most_bytes) + "..." : text;
}

State state_after(const Job& job, const Verdict& verdict) {
  if (verdict.outcome == Outcome::builds) return State::builds;
  if (verdict.matched) return State::failing;
  if (verdict.outcome == Outcome::source_error) return State::source_error;
  if (job.target.match.empty()) return State::failing;
  throw oracle::BadInput(
      fmt::format("it fails ({}), but nothing in the log matches --match.", to_string(verdict.signature)));
}

}  // namespace

Record Bench::take_turn(const Turn& turn, const Entry& entry, Record record, const Stops& stops) {
  if (turn.is_retry) oracle_.reset();
  record.outage.clear();
  record.began_healthy = false;
  Record before = record;
  try {
    aim_at(entry, stops.search);
    record.began_healthy = before.began_healthy = true;
    record.state == State::unchecked ? check(turn, entry, record, stops.search) : reduce(entry, record, stops);
    return record;
  } catch (const oracle::Interrupted&) {
    record = before;
  } catch (const UnusableTarget& error) {
    record.outage = clipped(error.what());
  } catch (const NoFailure&) {
    record.trouble = fmt::format("it failed once ({}), but not again.", to_string(record.signature));
  } catch (const std::exception& error) {
    record.trouble = clipped(describe(error));
    if (record.state == State::failing)
      record.trouble =
          fmt::format("it fails ({}), but cannot be reduced: {}", to_string(record.signature), record.trouble);
    if (!stops.search.stop_requested()) return record;
  }
  oracle_.reset();
  // A shutdown or a cancelled task signals our children too, and their deaths say nothing about the entry.
  return stops.search.stop_requested() ? before : record;
}

void Bench::aim_at(const Entry& entry, const std::stop_token& stop) {
  const Job job = entry.job();
  if (!oracle_ || target_ != job.target) {
    is_healthy_ = false;
    target_ = job.target;
    oracle_.emplace(target_);
  }
  if (!is_healthy_) build_empty_kernel(job, stop);
  is_healthy_ = true;
}

void Bench::check(const Turn& turn, const Entry& entry, Record& record, const std::stop_token& stop) {
  const Job job = entry.job();
  const Input input = read_input(job, Reading::to_build, passes_, *oracle_, stop);
  std::vector<std::string> headers;
  for (std::size_t file = 1; file < input.source.files.size(); ++file) headers.push_back(input.source.files[file].path);
  const Digest stamp = stamp_of(entry, headers);

  oracle::Limits limits = job.limits(oracle_->default_limits(stop));
  const bool is_capped = !job.max_memory && turn.is_capped && turn.memory < limits.memory;
  if (is_capped) limits.memory = turn.memory;
  const Verdict verdict = oracle_->build({input.source.text, without_headers(job.options), limits}, stop);
  if (is_capped && verdict.over_limit && verdict.outcome == Outcome::memory) {
    record.needs_all_memory = true;
    return;
  }
  refuse_missing_header(input, verdict);
  vet(job, verdict, stop);

  const std::string cause = cause_of_source_error(input, verdict);
  record = {.state = state_after(job, verdict),
            .outcome = verdict.outcome,
            .signature = verdict.signature,
            .message = clipped(cause.empty() ? verdict.message : cause),
            .headers = std::move(headers),
            .stamp = stamp,
            .bytes = input.source.text.size(),
            .cost = verdict.cost,
            .began_healthy = true};
}

void Bench::reduce(const Entry& entry, Record& record, const Stops& stops) {
  const Job job = entry.job();
  const fs::path folder = batch_folder_ / result_folder_of(entry, record);
  // One build at a time, so that the result does not depend on how busy the batch is.
  const Result result = clshrink::reduce(
      job, folder, {.jobs = 1}, {.vet = [&](const Verdict& verdict) { vet(job, verdict, stops.at_once); }}, stops);
  record.own_faults = write_report(folder, {}, passes_, stops.at_once).own_faults;
  if (result.status == Result::Status::finished) record.state = State::reduced;
  record.outcome = result.verdict.outcome;
  record.signature = result.verdict.signature;
  record.tokens = result.after.tokens;
  record.spent = result.time;
  record.met_others = !result.other_failures.empty();
}

// A dead device fails on any kernel, so a failure counts only if an empty kernel still builds after it.
void Bench::vet(const Job& job, const Verdict& verdict, const std::stop_token& stop) {
  if (verdict.outcome == Outcome::builds) return;
  if (verdict.stage == "context") throw UnusableTarget("no context can be made: " + verdict.message);
  if (verdict.signature.message.find("SIGTERM") != std::string::npos)
    throw UnusableTarget("another program ended the compiler with SIGTERM");
  build_empty_kernel(job, stop);
}

void Bench::build_empty_kernel(const Job& job, const std::stop_token& stop) {
  // The user's limits may be too tight for any kernel, which is no fault of the target.
  oracle::Limits limits = oracle_->default_limits(stop);
  limits.time = std::clamp(job.timeout.value_or(limits.time), oracle::Seconds(10), oracle::Seconds(60));
  const auto build = [&](const oracle::BuildOptions& options) {
    return oracle_->build({oracle::empty_kernel, options, limits, false}, stop);
  };
  const oracle::BuildOptions options = without_headers(job.options);
  const Verdict verdict = build(options);
  if (verdict.outcome == Outcome::builds) return;
  if (verdict.matched) throw oracle::BadInput("--match also matches the log of an empty kernel. Narrow the pattern.");
  // The device may have come back in between, so the options must fail a second time to be blamed.
  if (!options.empty() && build({}).outcome == Outcome::builds && build(options).outcome != Outcome::builds)
    throw oracle::BadInput(fmt::format("its options fail on an empty kernel too: {}", verdict.message));
  throw UnusableTarget(fmt::format("an empty kernel fails too: {}", verdict.message));
}

}  // namespace clshrink::batch
