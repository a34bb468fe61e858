#include "oracle/diagnose/classify.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <re2/re2.h>

#include <algorithm>
#include <array>
#include <csignal>

#include "oracle/base/errors.h"
#include "oracle/base/text.h"
#include "oracle/diagnose/log_parser.h"
#include "oracle/diagnose/stack.h"
#include "oracle/diagnose/status_names.h"
#include "oracle/worker/protocol/launch_mistake.h"
#include "oracle/worker/protocol/message.h"

namespace clshrink::oracle {
namespace {

struct Cause {
  Outcome outcome = Outcome::builds;
  std::string normalised, message;
  std::vector<std::string> frames;
};

Cause plainly(Outcome outcome, const std::string& text) { return {outcome, text, text}; }

std::optional<Cause> crossed_limit(const Attempt& attempt) {
  switch (attempt.finished.ending) {
    case Ending::memory_limit:
      return Cause{Outcome::memory, "over the limit", "it used more than " + to_string(attempt.limits.memory)};
    case Ending::time_limit:
      return Cause{Outcome::time, "over the limit", "it took more than " + to_string(attempt.limits.time)};
    case Ending::scratch_limit:
      return plainly(Outcome::internal_error, "it wrote more than 2 GB of temporary files");
    default:
      return std::nullopt;
  }
}

bool has_succeeded(const Attempt& attempt) {
  if (attempt.kind == Attempt::Kind::driver) return attempt.status == 0;
  return attempt.finished.ending == Ending::exited && attempt.finished.code == 0;
}

// A shell around the compiler reports its signal as an exit status.
std::optional<int> fatal_signal(const Attempt& attempt) {
  const int code = attempt.finished.code;
  if (attempt.finished.ending == Ending::signalled) return code;
  for (const int number : {SIGILL, SIGABRT, SIGBUS, SIGFPE, SIGSEGV})
    if (attempt.kind == Attempt::Kind::command && code == 128 + number) return number;
  return std::nullopt;
}

// Any other signal is a fault of the process itself. So is an exception on Windows.
bool is_from_outside(int signal) {
  return std::ranges::count(std::array{SIGHUP, SIGINT, SIGQUIT, SIGKILL, SIGPIPE, SIGTERM, SIGXCPU, SIGXFSZ}, signal) >
         0;
}

Cause crash(const Attempt& attempt, const ParsedLog& reading, std::string_view source) {
  const auto signal = fatal_signal(attempt);
  std::string how = signal ? signal_name(*signal) : "";
  // A driver's handler may turn one signal into another, so take the original signal from the log.
  if (reading.death) {
    static const RE2 heading(std::string(worker::stack_heading) + "([^:]+)");
    RE2::PartialMatch(reading.death->line, heading, &how);
  }
  Cause cause = plainly(Outcome::crash, how);
  if (!reading.stack.empty() || !reading.running_pass.empty()) return cause;
  if (how.empty()) cause = {Outcome::crash, normalise_message(reading.death->line, source), reading.death->line};
  // When the crash has no known location, only the log tells it from other crashes. A compiler usually prints the
  // reason just before it aborts.
  const bool has_error = reading.complaint && reading.complaint->outcome != Outcome::source_error;
  const bool has_aborted = how == "SIGABRT" || how == "exception 0xC0000409";  // the second is MSVC's abort()
  const std::string said = has_error ? reading.complaint->line : has_aborted ? reading.last_words : "";
  if (!said.empty()) cause.normalised = fmt::format("{}: {}", normalise_message(said, source), cause.normalised);
  return cause;
}

// For a failure with nothing telling in its log.
Cause by_status(const Attempt& attempt) {
  if (!attempt.status) {
    const Outcome outcome = attempt.kind == Attempt::Kind::driver ? Outcome::crash : Outcome::internal_error;
    return plainly(outcome, fmt::format("exit status {}, with no message", attempt.finished.code));
  }
  static const std::map<int, Outcome> outcomes = {{-4, Outcome::resource_limit}, {-5, Outcome::resource_limit},
                                                  {-6, Outcome::memory},         {-43, Outcome::source_error},
                                                  {-66, Outcome::source_error},  {-67, Outcome::source_error}};
  if (attempt.stage == "launch" && worker::is_launch_mistake(*attempt.status))
    return plainly(Outcome::source_error, status_name(*attempt.status));
  const auto known = outcomes.find(*attempt.status);
  // A context's status says little: a broken installation gives "out of host memory" too.
  const bool telling = known != outcomes.end() && attempt.stage != "context";
  return plainly(telling ? known->second : Outcome::internal_error, status_name(*attempt.status));
}

Cause by_log(const Attempt& attempt, const ParsedLog& reading, std::string_view source) {
  const auto quoting = [&](const LogLine& finding) {
    return Cause{finding.outcome, normalise_message(finding.line, source), finding.line};
  };
  if (reading.fatal) {
    if (!reading.reason) return quoting(*reading.fatal);
    Cause cause = quoting(*reading.reason);
    cause.normalised += ": " + quoting(*reading.fatal).normalised;
    return cause;
  }
  if (attempt.status && !reading.stack.empty())
    return {Outcome::internal_error, "a trapped crash", crash(attempt, reading, source).message};
  if (fatal_signal(attempt) || reading.death) return crash(attempt, reading, source);

  // What the log holds after a good build is not about a later step.
  Cause status = by_status(attempt);
  if (!attempt.launch_mistake.empty()) {
    // The device allows the size, and this kernel needs too many registers or too much local memory for it.
    const bool is_resource = attempt.launch_mistake.ends_with(worker::for_this_kernel);
    return {is_resource ? Outcome::resource_limit : Outcome::source_error,
            is_resource ? status.normalised : attempt.launch_mistake, attempt.launch_mistake};
  }
  if (attempt.status && (attempt.stage == "context" || attempt.stage == "launch")) return status;
  if (reading.complaint) {
    Cause cause = quoting(*reading.complaint);
    const bool exit_in_driver = attempt.kind == Attempt::Kind::driver && !attempt.status;
    if (exit_in_driver && cause.outcome == Outcome::source_error) return status;
    if (cause.outcome == Outcome::internal_error && status.outcome == Outcome::resource_limit)
      cause.outcome = status.outcome;
    return cause;
  }
  return reading.remark && status.outcome == Outcome::internal_error ? quoting(*reading.remark) : status;
}

// The stage in which a build crosses a limit is a matter of chance. So at a limit, the signature names only the stages
// outside the build: "context" and "launch".
std::string stage_to_name(const std::string& stage, bool over_limit) {
  const bool apart = stage == "context" || stage == "launch";
  return (over_limit ? apart : stage != "build") ? stage : "";
}

// Memory runs out wherever the next allocation happens to be, so its stack says nothing.
void add_site(Cause& cause, const ParsedLog& reading) {
  if (cause.outcome == Outcome::memory || cause.outcome == Outcome::source_error) return;
  const bool is_only_a_signal = cause.outcome == Outcome::crash || cause.normalised == "a trapped crash";
  const CrashSite site = crash_site(reading.stack);
  std::string place = site.is_overflow ? " from a stack overflow" : "";
  if (site.frames.empty() && !reading.running_pass.empty())
    place = fmt::format(" in the pass '{}'", reading.running_pass);
  cause.normalised = trim(cause.normalised + place);
  cause.frames = site.frames;
  if (!site.frames.empty()) place += fmt::format(" in {}", fmt::join(site.frames, " < "));
  if (is_only_a_signal) cause.message = trim(cause.message + place);
}

std::string line_around(std::string_view log, std::size_t at) {
  const std::size_t start = at == 0 ? 0 : log.rfind('\n', at - 1) + 1;
  return printable(trim(log.substr(start, std::min<std::size_t>(log.find('\n', at) - start, 2000))));
}

}  // namespace

bool shows_bug(const Verdict& verdict) {
  static const RE2 fault("^SIG(?:SEGV|ABRT|BUS|ILL|FPE|TRAP)|^exception 0x");
  return read_log(verdict.message + '\n' + verdict.log, "").admits_bug || RE2::PartialMatch(verdict.message, fault);
}

Classifier::Classifier(const std::string& match) {
  if (match.empty()) return;
  if (const RE2 alone(match, RE2::Quiet); !alone.ok())
    throw BadInput(
        fmt::format("--match '{}' is not a regular expression: {}. Put a backslash before each of "
                    "()[]{{}}*+?| that stands for itself.",
                    match, alone.error()));
  match_ = std::make_shared<RE2>("(?m)" + match);
}

Verdict Classifier::operator()(const Attempt& attempt, std::string_view source) const {
  Verdict verdict{.log = printable(attempt.finished.output), .cost = attempt.finished.cost};
  Cause cause;
  if (const auto limit = crossed_limit(attempt)) {
    cause = *limit;
    verdict.over_limit = cause.outcome != Outcome::internal_error;
  } else if (attempt.kind == Attempt::Kind::script) {
    if (has_succeeded(attempt)) cause = plainly(Outcome::internal_error, "the test script exits with 0");
  } else if (!has_succeeded(attempt)) {
    const ParsedLog reading = read_log(verdict.log, source);
    if (reading.disk_full)
      throw UnusableTarget("the compiler's disk is full. Free some space, or set TMPDIR to another folder.");
    cause = by_log(attempt, reading, source);
    add_site(cause, reading);
    verdict.stack = reading.stack;
    const std::optional<int> signal = fatal_signal(attempt);
    verdict.was_killed = reading.was_killed || (signal && is_from_outside(*signal)) ||
                         (attempt.kind == Attempt::Kind::command && attempt.finished.code == 128 + SIGKILL);
    verdict.shows_bug = (reading.admits_bug || signal) && !verdict.was_killed &&
                        (cause.outcome == Outcome::crash || cause.outcome == Outcome::internal_error);
  }

  // --match can reject a failure that the script reports, but cannot turn the script's "no" into a failure.
  const bool may_match = match_ && (attempt.kind != Attempt::Kind::script || cause.outcome != Outcome::builds);
  re2::StringPiece found;
  verdict.matched = may_match && match_->Match(verdict.log, 0, verdict.log.size(), RE2::UNANCHORED, &found, 1);
  if (verdict.matched) {
    if (cause.outcome == Outcome::builds) cause.outcome = Outcome::internal_error;
    cause.normalised = printable(fmt::format("the log matches '{}'", match_->pattern().substr(4)));
    cause.frames.clear();
    cause.message = line_around(verdict.log, static_cast<std::size_t>(found.data() - verdict.log.data()));
  }

  verdict.outcome = cause.outcome;
  if (cause.outcome == Outcome::builds) return verdict;
  verdict.stage = attempt.stage;
  verdict.message = cause.message;
  verdict.signature = {cause.outcome, verdict.matched ? "" : stage_to_name(attempt.stage, verdict.over_limit),
                       cause.normalised, cause.frames};
  return verdict;
}

}  // namespace clshrink::oracle
