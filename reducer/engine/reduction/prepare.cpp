#include "reducer/engine/reduction/prepare.h"

#include <fmt/format.h>

#include <re2/re2.h>

#include <algorithm>

#include "oracle/base/errors.h"
#include "reducer/engine/blow_up/measure/tuning.h"
#include "reducer/engine/input/parser_client.h"
#include "reducer/engine/result/result_folder.h"

namespace clshrink {
namespace {

using passes::Preparation;

// As the user has them: the pasted text has directives of ours too.
std::size_t lines_in(const std::vector<passes::SourceFile>& files) {
  std::size_t lines = 0;
  for (const auto& [path, text] : files) lines += passes::split_lines(text).size();
  return lines;
}

std::map<passes::Index, std::string> macros_in(const std::string& text) {
  static const RE2 definition(R"(#\s*define\s+(\w+))");
  std::map<passes::Index, std::string> macros;
  std::string name;
  for (re2::StringPiece rest(text); RE2::FindAndConsume(&rest, definition, &name);)
    macros[passes::constant_named(name)] = name;
  return macros;
}

// The user's program must still be able to launch it.
void keep_interface(const std::string& name, const passes::Options& options, passes::Kernel& kernel,
                    ParserClient& passes, const std::stop_token& stop) {
  const passes::Text text = render(kernel);
  for (const auto& function : passes.ask_or_empty(passes::FindKernels{text.text, options}, stop)) {
    for (std::size_t at = 0; function.name == name && at < text.tokens.size(); ++at) {
      const auto overlaps = [&](passes::Span part) {
        return part.begin < text.tokens[at].end && text.tokens[at].begin < part.end;
      };
      kernel.tokens[at].kept |= std::ranges::any_of(function.interface, overlaps);
    }
  }
}

// Takes `cut` for the prepared kernel, if it fails in a new process.
bool take_if_failing(passes::Kernel cut, Prepared& prepared, const FailureTester& tester, const std::stop_token& stop) {
  const auto verdict = tester.try_candidate(render(cut).text, stop, Warmth::cold).shown;
  if (verdict) prepared.kernel = std::move(cut), prepared.verdict = *verdict;
  return verdict.has_value();
}

// A huge kernel is mostly code that nothing calls. If it fails without that, all later work is on a fraction of it.
bool fails_without_unused_code(Prepared& prepared, const FailureTester& tester, const std::stop_token& stop) {
  constexpr std::size_t huge = 40'000;
  if (prepared.kernel.tokens.size() <= huge) return false;
  passes::Kernel cut = without_unused_code(prepared.kernel, prepared.tolerant_parser->analyser());
  return cut.tokens.size() != prepared.kernel.tokens.size() && take_if_failing(std::move(cut), prepared, tester, stop);
}

// The only conditionals of an expanded kernel hold the device's code, and then the host's. A failure seldom needs both.
bool fails_on_one_side(Prepared& prepared, const FailureTester& tester, const std::stop_token& stop) {
  for (const std::string_view side : {"#ifdef", "#else"}) {
    passes::Kernel kernel{.next_id = prepared.kernel.next_id};
    bool is_kept = true;
    for (const passes::Token& token : prepared.kernel.tokens) {
      const bool is_conditional = token.text.starts_with("#ifdef") || token.text == "#else" || token.text == "#endif";
      if (is_conditional) is_kept = token.text.starts_with(side) || token.text == "#endif";
      if (is_kept && !is_conditional) kernel.tokens.push_back(token);
    }
    if (kernel.tokens.size() == prepared.kernel.tokens.size()) return false;
    if (take_if_failing(std::move(kernel), prepared, tester, stop)) return true;
  }
  return false;
}

// All of the user's code is still there.
bool fails(Prepared& prepared, FailureTester& tester, const std::stop_token& stop) {
  const std::string text = render(prepared.kernel).text;
  Trial trial = tester.failure().limit_crossed() ? tester.try_candidate(text, stop) : Trial();
  if (!trial.shown) {
    trial = tester.confirm(text, stop);
    // Some undefined behaviour in a macro shows only once that is expanded.
    if (!trial.shown && trial.last.stage == "reference")
      throw NoFailure("with the macros expanded, " + trial.last.message + '.', trial.last);
    if (!trial.shown) return false;
    tester.drop_margin();
  }
  prepared.verdict = *trial.shown;
  return true;
}

}  // namespace

Prepared prepare(const Input& input, const oracle::Target& target, FailureTester& tester, ParserClient& passes,
                 const TolerantParser::Warn& warn, const std::stop_token& stop) {
  passes::Options options = input.predefined.options;
  options.is_costly = tester.failure().policy().comes_from_size;
  for (const Preparation preparation : {Preparation::expanded, Preparation::tokens, Preparation::lines}) {
    auto reply = passes.ask(passes::Prepare{input.source, input.predefined, preparation}, stop);
    if (!reply) continue;
    // Macros may expand past a limit that the user's own text is well within.
    if (!reply->refusal.empty() && preparation == Preparation::expanded) continue;
    if (!reply->refusal.empty()) throw BadInput(reply->refusal);
    Prepared prepared{.kernel = std::move(reply->kernel), .preparation = preparation};
    const bool is_cpp_expanded = language_of(target).is_cpp && preparation == Preparation::expanded;
    if (is_cpp_expanded)
      prepared.kernel =
          passes.ask(passes::SplitAngleBrackets{prepared.kernel, options}, stop).value_or(prepared.kernel);
    if (target.check)
      keep_interface(target.check->launch->kernel, input.predefined.options, prepared.kernel, passes, stop);
    prepared.before = extent_of(prepared.kernel, input.source.text);
    if (options.is_costly) prepared.macros = macros_in(input.source.text);
    prepared.before.lines = lines_in(input.source.files);
    prepared.tolerant_parser = std::make_unique<TolerantParser>(passes, prepared.kernel, options, warn, stop);
    // An offline compiler also compiles a plain function, which the vendor's driver would drop.
    if (!target.is_device() && !target.is_script())
      prepared.tolerant_parser->skip(passes::PassRole::makes_plain_function);
    const bool is_slow = !tester.failure().footprint().empty() &&
                         tester.failure().verdict().cost.cpu_time > tuned::least_trouble.cpu_time;
    if (auto given = is_slow ? passes.ask(passes::Prepare{input.source, input.predefined, Preparation::lines}, stop)
                             : std::nullopt) {
      prepared.confirmed = std::move(given->kernel);
      prepared.is_input_as_given = true;
      return prepared;
    }
    const bool is_one_sided = is_cpp_expanded && fails_on_one_side(prepared, tester, stop);
    if (!fails_without_unused_code(prepared, tester, stop) && !is_one_sided && !fails(prepared, tester, stop)) continue;
    prepared.confirmed = prepared.kernel;
    return prepared;
  }
  const oracle::Verdict& once = tester.failure().verdict();
  throw NoFailure(fmt::format("{} failed once ({}), but never again. If that was at a limit, set a lower one.",
                              input.source.files.front().path, to_string(once.signature)),
                  once);
}

}  // namespace clshrink
