#include "oracle/diagnose/log_parser.h"

#include <re2/re2.h>

#include <unordered_set>

#include "oracle/base/text.h"
#include "oracle/base/to_re2.h"
#include "oracle/diagnose/stack.h"
#include "oracle/worker/protocol/message.h"

namespace clshrink::oracle {
namespace {

constexpr std::size_t longest_line = 2000;

// "kernel.cl:3:5: error: ", EDG's "\"kernel.cl\", line 3: error: " or "kernel.cu(3): error: ", and PoCL's "error:
// kernel.cl:3:5: ", which in a macro has a second place, such as " <Spelling=<command line>:1:9>".
const RE2 front_end_error(R"(^(?:.*?:\d+:\d+: (?:fatal )?error: |error: .*?:\d+:\d+(?: <.*?>)?: )"
                          R"(|(?:".*", line \d+|\S.*\(\d+\)): (?:catastrophic )?error[^:]*: ?)(.*))");
// Back ends can name a place in the source too.
const RE2 back_end_diagnostic(
    R"(^(?:in function |unsupported (?:call|indirect|initializer|dynamic alloca|libcall|\S*\s?intrinsic))"
    R"(|ran out of registers|illegal (?:instruction|[SV]GPR)|invalid addrspacecast|cannot compile this)"
    R"(|Internal Compiler Error)"
    R"(|(?:local memory|stack frame size|scalar registers|addressable scalar registers)\b.* exceed))");

const RE2 aside(
    R"((?i)^(?:[^ ]*|.*:\d+|.*\(\d+\)|".*", line \d+|ptxas|nvcc) *:? *\b(?:warning|note|remark|info) *(?:#\S+)?:)"
    R"(|^In file included from|^Command was:|^\d+\.\s+Program arguments|^\d* *\|(?: |$)|^[~ ]*\^[~ ]*$)");
const RE2 routine(R"((?i)\bsucce+ded\b|^\d+ warnings? generated|^PLEASE |^Compilation (?:started|done)|^\[\.\.\.\]$)"
                  R"(|^Stack dump|^\d+\.\s|^#+ )");

const RE2 out_of_memory(
    R"((?i)\bout of (?:host |heap )?memory|bad_alloc|(?:cannot|could not|unable to|failed to))"
    R"( allocate (?:enough )?memory|memory exhausted|(?:^|memory )allocation fail|not enough memory)");
const RE2 giving_up(R"((?i)\bassertion\b.*\bfail|LLVM ERROR|error in backend|UNREACHABLE executed)"
                    R"(|internal (?:compiler )?error|terminate called|panicked at|Bad machine code)");
// NVIDIA's tools end on a user's mistake in these words too.
const RE2 refusing(R"((?i)\bfatal +:)");
// LLVM's check of the instructions that its own back end has chosen, and nvcc's line for a stage that has died.
const RE2 other_admission("Illegal instruction detected|died due to signal|died with status 0xC");
const RE2 killed(R"((?i)(?:unable to execute command:|^|\d) *(?:Killed|Terminated)(?:$|  )|Killed signal terminated)"
                 R"(|died due to signal (?:1|2|9|15)\b)");
// Fatal lines that close many different failures. The verifier's follow a finding that need not say "error".
const RE2 closing(R"((?i)aborted due to errors|internal (?:compiler )?error(?:: [a-z]+ [a-z]+)?\.?$)");
const RE2 verifier_closing("(?i)Broken (?:function|module)");
const RE2 dying(
    R"((?i)^Stack dump:|segmentation fault|failed due to signal|has crashed)"
    R"(|unable to execute command: (?:Aborted|Bus error|Floating point|Killed|Terminated|Trace))"
    R"(|\bSIG(?:SEGV|ABRT|BUS|ILL|FPE)\b|core dumped|access violation|unhandled exception|illegal instruction$)");
const RE2 out_of_resources(
    R"((?i)uses too m(?:uch|any)|too much (?:local|shared|private|constant)|out[ _]of[ _]resources|insufficient )"
    R"(|exceed(?:s|ed|ing)? (?:\w+ ){0,3}(?:limit|maximum|available)|limit exceeded)");
const RE2 rejection(
    R"((?i)errors? detected in the compilation|(?:Clang front-end compilation|Compiler frontend) failed)"
    R"(|(?:unrecognized|unknown|invalid|unsupported) (?:build |compiler |command.line )?(?:option|argument)s?[: ])"
    R"(|invalid value '.*' in '-)");
const RE2 error_words(R"((?i)error|fail|invalid|unsupported|cannot|can't|unable|unexpected|undefined|unresolved)");
// These follow any failure, and tell nothing of which it was.
const RE2 summary(R"((?i)errors? generated|^Build failed with error code|^Frontend phase failed|^Error\(s\) while)"
                  R"(|backend compiler failed build|command failed with exit code|failed to build the program)");

// The lines in which the compiler speaks for itself.
std::vector<std::string_view> own_lines(std::string_view log, std::string_view source) {
  static const RE2 caret(R"([~ ]*\^[~ ]*)");
  const std::vector<std::string_view> lines = lines_of(log), source_lines = lines_of(source);
  const std::unordered_set<std::string_view> echoes(source_lines.begin(), source_lines.end());
  std::vector<std::string_view> own;
  for (std::size_t i = 0; i < lines.size(); ++i) {
    // Mesa's warning has three lines: a heading, its own file, and the text.
    if (lines[i].ends_with("WARNING:") && i + 2 < lines.size() && lines[i + 1].starts_with("In file ")) {
      i += 2;
      continue;
    }
    const bool underlined = i + 1 < lines.size() && RE2::FullMatch(to_re2(lines[i + 1]), caret);
    const bool echoed =
        echoes.contains(lines[i]) || (underlined && !RE2::PartialMatch(to_re2(lines[i]), front_end_error));
    if (!echoed && !RE2::PartialMatch(to_re2(lines[i]), aside)) own.push_back(lines[i]);
  }
  return own;
}

// A line that ends in a colon goes on in the next. Mesa puts a line with its own file between the two.
std::vector<std::string> statements_in(const std::vector<std::string_view>& lines) {
  static const RE2 place(R"(In file \S+:\d+)");
  std::vector<std::string> statements;
  std::vector<std::size_t> open;  // the statements that go on
  for (const std::string_view line : lines) {
    if (is_stack_frame(line)) {
      open.clear();
      continue;
    }
    const std::string kept = printable(line.substr(0, longest_line));
    for (const std::size_t statement : open) statements[statement] += " " + kept;
    if (!RE2::FullMatch(kept, place)) open.clear();
    if (line.ends_with(':') || line.starts_with("terminate called")) open.push_back(statements.size());
    statements.push_back(kept);
  }
  return statements;
}

class LogParser {
 public:
  void take(const std::string& line) {
    const auto says = [&](const RE2& pattern) { return RE2::PartialMatch(line, pattern); };
    if (std::string text;
        RE2::PartialMatch(line, front_end_error, &text) && !RE2::PartialMatch(text, back_end_diagnostic))
      return note(source_error_, Outcome::source_error, line);

    static const RE2 running_pass("Running pass '([^']*)'"), disk_full("No space left on device|Disk quota exceeded");
    RE2::PartialMatch(line, running_pass, &reading_.running_pass);
    reading_.disk_full |= says(disk_full);
    static const RE2 assertion(R"((?i)\bassertion\b.*\bfail)");  // its text may speak of any limit
    const Outcome error =
        says(out_of_resources) && !says(assertion) ? Outcome::resource_limit : Outcome::internal_error;
    if (says(out_of_memory) && error != Outcome::resource_limit) return note_fatal(Outcome::memory, line);
    const bool tells_of_death = says(dying) || line.starts_with(worker::stack_heading);
    reading_.was_killed |= says(killed);
    reading_.admits_bug |= says(giving_up) || says(other_admission) || tells_of_death;
    if (says(giving_up) || says(refusing)) return note_fatal(error, line);
    if (tells_of_death) return note(reading_.death, Outcome::crash, line);
    if (error == Outcome::resource_limit) return note(resource_error_, error, line);
    if (says(rejection)) return note(source_error_, Outcome::source_error, line);
    if (says(summary) || says(routine)) return;
    note(says(error_words) ? other_error_ : reading_.remark, error, line);
    note(first_words_, error, line);
    if (!reading_.death) reading_.last_words = line;
  }

  ParsedLog finish() {
    if (reading_.fatal && RE2::PartialMatch(reading_.fatal->line, closing) && !reading_.reason)
      reading_.reason = resource_error_ ? resource_error_ : other_error_;
    reading_.complaint = source_error_ ? source_error_ : resource_error_ ? resource_error_ : other_error_;
    return reading_;
  }

 private:
  static void note(std::optional<LogLine>& first, Outcome outcome, const std::string& line) {
    if (!first) first = {outcome, line};
  }

  void note_fatal(Outcome outcome, const std::string& line) {
    if (reading_.fatal) {
      const bool tells_more = RE2::PartialMatch(reading_.fatal->line, closing) && !RE2::PartialMatch(line, closing);
      if (tells_more) note(reading_.reason, outcome, line);
      return;
    }
    reading_.fatal = {outcome, line};
    if (RE2::PartialMatch(line, verifier_closing)) reading_.reason = first_words_;
    if (line.starts_with("UNREACHABLE") && !reading_.last_words.empty())
      reading_.reason = {outcome, reading_.last_words};
  }

  ParsedLog reading_;
  std::optional<LogLine> source_error_, resource_error_, other_error_, first_words_;
};

}  // namespace

ParsedLog read_log(std::string_view log, std::string_view source) {
  const std::vector<std::string_view> lines = own_lines(log, source);
  LogParser reader;
  for (const std::string& statement : statements_in(lines)) reader.take(statement);
  ParsedLog reading = reader.finish();
  reading.stack = stack_in(lines);
  reading.admits_bug = (reading.admits_bug || !reading.stack.empty()) && !reading.was_killed;
  return reading;
}

}  // namespace clshrink::oracle
