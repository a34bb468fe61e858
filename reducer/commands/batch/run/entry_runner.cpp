#include "reducer/commands/batch/run/entry_runner.h"

#include <fcntl.h>
#include <fmt/format.h>

#include <nlohmann/json.hpp>
#include <utility>

#include "oracle/base/errors.h"
#include "oracle/json.h"
#include "reducer/commands/batch/run/carry_over.h"
#include "reducer/commands/batch/run/dependencies.h"
#include "reducer/commands/report/report.h"
#include "reducer/support/storage/files.h"
#include "reducer/support/storage/own_bug.h"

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

// The baseline's verdict, without what its reduction has added.
Record checked_as_before(const Entry& entry) {
  Record record = entry.earlier->record;
  record.state = std::min(record.state, State::failing);
  record.tokens = 0;
  record.spent = {};
  record.own_faults.clear();
  record.has_same_programs = true;
  record.met_others = record.is_known = false;
  record.began_healthy = true;
  return record;
}

// One failure may be a hiccup of the machine. It is taken over only once a reduction has seen it again and again.
bool is_settled(const Record& record) {
  return record.skip_reason.empty() && record.state != State::unchecked &&
         (record.state != State::failing || record.tokens > 0);
}

bool is_program(const oracle::UsedFiles::value_type& file) { return file.second.starts_with(worker::program_state); }

bool is_listed_as_known(const Entry& entry, const Record& record) {
  return entry.earlier && entry.earlier->batch_folder.empty() && change_of(entry, record) == Change::same;
}

// Macros stay unexpanded, since only the target knows all of them. A comment that never ends is an error, and no token.
Digest digest_of_text(const Input& input, ParserClient& passes, const std::stop_token& stop) {
  const std::string& text = input.source.text;
  const std::size_t comment = text.rfind("/*");
  if (comment != std::string::npos && text.find("*/", comment + 2) == std::string::npos) return digest_of(text);
  if (text.find("__LINE__") != std::string::npos) return digest_of(text);
  const auto lexed = passes.ask(passes::Prepare{input.source, input.predefined, passes::Preparation::tokens}, stop);
  if (!lexed || !lexed->refusal.empty()) return digest_of(text);
  Digest digest = 0;
  for (const passes::Token& token : lexed->kernel.tokens) digest = digest_of(token.text + '\n', digest);
  return digest;
}

// Twins are entries with the same tokens, options, limits and compiler. They are built once.
// Their digest is the same, whatever their files are called. The runner's target is that of `spec`.
Digest digest_of_build(const Input& input, const BuildSpec& spec, ParserClient& passes, Runner& runner,
                       const std::stop_token& stop) {
  // The compiler counts by what is run, and not by the folder in which its command was written.
  oracle::Target target = runner.target();
  const oracle::Invocation run = std::exchange(target.compiler, {})->invoke(runner.target(), {});
  const nlohmann::json compiler{run.command, run.driver, run.kernel_file, digest_of_target(target),
                                runner.fingerprint(stop)};
  const nlohmann::json all{digest_of_text(input, passes, stop), to_string(without_headers(spec.options)),
                           spec.max_memory, spec.timeout, compiler};
  return digest_of(to_text(all));
}

struct SharedVerdict {
  Verdict verdict;
  Digest used_files = 0;
};

// The verdict of all twins, for one run. It is a locked file, so that the tasks of a cluster share it as threads do.
// This waits while a twin is being built, and calls `build` if none has left a verdict.
std::optional<SharedVerdict> shared_verdict(const fs::path& folder, Digest twins, const std::stop_token& stop,
                                            const std::function<std::optional<SharedVerdict>()>& build) {
  fs::create_directories(folder);
  const fs::path path = folder / fmt::format("{:016x}.json", twins);
  const OpenFile file(path, O_WRONLY | O_CREAT);
  while (!file.try_lock())
    if (!sleep_unless_stopped(std::chrono::milliseconds(5), stop)) throw Interrupted();
  // The file is empty until the first twin is done, and a kill may have cut it short.
  nlohmann::json stored = from_text(read_file(path));
  if (stored.is_object() && stored.value("format", 0) == 1)
    return SharedVerdict{stored.get<Verdict>(), stored.value("used_files", Digest())};
  std::optional<SharedVerdict> built = build();
  if (!built || built->verdict.outcome == Outcome::source_error) return built;
  stored = built->verdict;
  stored.update({{"format", 1}, {"log", ""}, {"used_files", built->used_files}});
  file.write(to_text(stored));
  return built;
}

}  // namespace

Record EntryRunner::take_turn(const WorkItem& turn, const Entry& entry, Record record, const StopTokens& stops) {
  if (turn.is_retry) runner_.reset();
  record.outage.clear();
  record.began_healthy = false;
  Record before = record;
  try {
    record.state == State::unchecked ? check(turn, entry, record, stops.search) : reduce(turn, entry, record, stops);
    record.is_known = record.state == State::failing && is_listed_as_known(entry, record);
    return record;
  } catch (const Interrupted&) {
    before.began_healthy = record.began_healthy;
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
  before.began_healthy = record.began_healthy;
  // A shutdown or a cancelled task signals our children too, and their deaths say nothing about the entry.
  return stops.search.stop_requested() ? before : record;
}

void EntryRunner::connect(const Entry& entry, Record& record, const std::stop_token& stop) {
  BuildSpec spec = entry.spec();
  if (!runner_ || runner_->target() != spec.target) {
    load_launch(spec, stop);
    is_healthy_ = false;
    changes_.clear();
    runner_.emplace(spec.target);
  }
  if (!is_healthy_) empty_cost_ = build_empty_kernel(spec, stop);
  is_healthy_ = record.began_healthy = true;
}

const std::optional<oracle::UsedFiles>& EntryRunner::changed_since(const Earlier& earlier,
                                                                   const std::stop_token& stop) {
  const Digest list = earlier.record.used_files;
  if (!changes_.contains(list)) changes_[list] = changed_files(earlier.record, earlier.batch_folder, *runner_, stop);
  return changes_[list];
}

void EntryRunner::check(const WorkItem& turn, const Entry& entry, Record& record, const std::stop_token& stop) {
  connect(entry, record, stop);
  const BuildSpec spec = entry.spec();
  const Earlier* earlier = entry.earlier.get();
  const std::optional<oracle::UsedFiles> changed = earlier != nullptr ? changed_since(*earlier, stop) : std::nullopt;
  const bool may_take_over = changed && changed->empty() && is_settled(earlier->record) &&
                             earlier->record.compiler_fingerprint == runner_->fingerprint(stop);
  if (may_take_over) copy_lists(earlier->record, earlier->batch_folder, batch_folder_);
  // This costs no parse, and no question about the target's macros. It does not cover the data of a launch.
  if (may_take_over && earlier->key == entry.key() && !spec.target.check &&
      has_same_text(entry, earlier->record, earlier->batch_folder, passes_, stop)) {
    record = checked_as_before(entry);
    return;
  }
  const Input input = read_input(spec, Reading::to_build, passes_, *runner_, stop);
  std::vector<std::string> headers;
  for (std::size_t file = 1; file < input.source.files.size(); ++file) headers.push_back(input.source.files[file].path);
  const Digest stamp = stamp_of(entry, headers), digest = digest_of_build(input, spec, passes_, *runner_, stop);

  // The message of a source error names its own file and line, so it is never taken from another build.
  if (may_take_over && earlier->record.build_digest == digest && earlier->record.state != State::source_error) {
    record = checked_as_before(entry);
  } else {
    const auto built = shared_verdict(batch_folder_ / batch_file::verdicts, digest, stop, [&] {
      const std::optional<Verdict> own = build(turn, entry, input, stop);
      record.needs_all_memory = !own;
      return own ? std::optional(SharedVerdict{*own, store_list(batch_folder_, own->used_files)}) : std::nullopt;
    });
    if (!built) return;
    const Verdict& verdict = built->verdict;
    const std::string cause = cause_of_source_error(input, verdict);
    record = {.state = state_after(spec, verdict),
              .outcome = verdict.outcome,
              .signature = verdict.signature,
              .message = clipped(cause.empty() ? verdict.message : cause),
              .build_digest = digest,
              .used_files = built->used_files,
              .compiler_fingerprint = runner_->fingerprint(stop),
              .compiler = version_of(spec.target, runner_->facts(stop)),
              .cost = verdict.cost,
              .empty_cost = empty_cost_,
              .began_healthy = true};
    if (changed) {
      record.has_same_programs = std::ranges::none_of(*changed, is_program) &&
                                 to_string(record.compiler) == to_string(earlier->record.compiler);
    }
  }
  record.headers = std::move(headers);
  record.stamp = stamp;
  record.lookups = store_list(batch_folder_, input.source.lookups);
  record.bytes = input.source.text.size();
}

// Nothing if the build outgrows its share of the machine's memory.
std::optional<Verdict> EntryRunner::build(const WorkItem& turn, const Entry& entry, const Input& input,
                                          const std::stop_token& stop) {
  const BuildSpec spec = entry.spec();
  oracle::Build request{input.source.text, without_headers(spec.options), spec.limits(runner_->default_limits(stop))};
  const bool is_capped = !spec.max_memory && turn.is_capped && turn.memory < request.limits.memory;
  if (is_capped) request.limits.memory = turn.memory;
  request.is_observed = true;
  // A cost counts as grown only if a second build has it too, and so does a kill from outside.
  const auto is_certain = [&](const Verdict& verdict) {
    if (verdict.was_killed) return false;
    return verdict.outcome != Outcome::builds || !entry.earlier || entry.earlier->record.state != State::builds ||
           !has_grown(entry.earlier->record, verdict.cost, empty_cost_);
  };
  const Verdict verdict = runner_->repeat(request, 2, is_certain, stop).last;
  if (is_capped && verdict.over_limit && verdict.outcome == Outcome::memory) return std::nullopt;
  refuse_missing_header(input, verdict);
  check_target_alive(spec, verdict, stop);
  return verdict;
}

void EntryRunner::reduce(const WorkItem& turn, const Entry& entry, Record& record, const StopTokens& stops) {
  if (is_listed_as_known(entry, record)) return;
  const BuildSpec spec = entry.spec();
  const fs::path folder = batch_folder_ / result_folder_of(entry, record);
  const bool is_unchanged = copy_unchanged_result(entry, record, folder);
  if (!is_unchanged) connect(entry, record, stops.search);
  if (!is_unchanged && !confirm_earlier_result(entry, record, folder, *runner_, stops.search)) {
    // One build at a time, so that the result does not depend on how busy the batch is.
    clshrink::reduce(spec, folder, {.jobs = 1},
                     {.on_builds = {[&](const Verdict& verdict) { check_target_alive(spec, verdict, stops.at_once); }}},
                     stops);
  }
  const bool has_new_versions = write_versions(folder, turn.versions, TestedKernel::original);
  record.own_faults = is_unchanged && !has_new_versions ? entry.earlier->record.own_faults
                                                        : write_report(folder, {}, passes_, stops.at_once).own_faults;
  const Result result = read_result(folder);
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

Cost EntryRunner::build_empty_kernel(const BuildSpec& spec, const std::stop_token& stop) {
  // The user's limits may be too tight for any kernel, which is no fault of the target.
  Limits limits = runner_->default_limits(stop);
  limits.time = std::clamp(spec.timeout.value_or(limits.time), Seconds(10), Seconds(60));
  const auto build = [&](const BuildOptions& options) {
    oracle::Build control = empty_build(spec.target, options, limits);
    control.cold = false;
    return runner_->build(control, stop);
  };
  const BuildOptions options = without_headers(spec.options);
  const Verdict verdict = build(options);
  if (verdict.outcome == Outcome::builds) return verdict.cost;
  if (verdict.matched) throw BadInput("--match also matches the log of an empty kernel. Narrow the pattern.");
  // The device may have come back in between, so the options must fail a second time to be blamed.
  if (!options.empty() && build({}).outcome == Outcome::builds && build(options).outcome != Outcome::builds)
    throw BadInput(fmt::format("its options fail on an empty kernel too: {}", verdict.message));
  throw UnusableTarget(fmt::format("an empty kernel fails too: {}", verdict.message));
}

}  // namespace clshrink::batch
