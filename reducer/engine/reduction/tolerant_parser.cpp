#include "reducer/engine/reduction/tolerant_parser.h"

#include <algorithm>

#include "passes/language/language.h"
#include "reducer/engine/input/parser_client.h"

namespace clshrink {

TolerantParser::TolerantParser(ParserClient& passes, const passes::Kernel& kernel, const passes::Options& options,
                               Warn warn, std::stop_token stop)
    : passes_(passes), warn_(std::move(warn)), stop_(std::move(stop)) {
  const auto dialect = passes_.ask(passes::FindDialect{render(kernel).text, options}, stop_);
  dialect_ = dialect.value_or(passes::Dialect{options});
  if (!dialect_.complaint.empty() && !options.is_costly && passes::language_for(options.extension).toolkit)
    warn_once(
        "clshrink's own Clang cannot parse all of this kernel, so lines and tokens are cut too, which takes more "
        "builds. Its first " +
        dialect_.complaint);
}

Analyser TolerantParser::analyser(ParserState state) {
  return std::bind_front(&TolerantParser::analyse, this, std::move(state));
}

Analysed TolerantParser::analyse(ParserState state, const passes::Kernel& kernel, passes::Granularity granularity) {
  passes::Analyse request{render(kernel), dialect_, granularity, state.skipped_passes};
  // A candidate may have these faults and no others, so one that has gone may not come back.
  std::optional<passes::Faults> allowed = passes::Faults{};
  if (!state.is_clean) {
    const auto found = passes_.ask(passes::Validate{request.kernel, dialect_}, stop_);
    allowed = found ? std::optional(found->faults) : std::nullopt;
  }
  state.is_clean = allowed && allowed->empty();
  if (!allowed) warn_once("clshrink's own Clang crashes or hangs on this kernel, so only lines and tokens are removed");

  const bool in_whole_lines = std::ranges::all_of(kernel.tokens, &passes::Token::whole_line);
  passes::Analysis analysis = run_passes(std::move(request), allowed && !in_whole_lines, state.skipped_passes);
  std::erase_if(analysis.changes, [&](const passes::Change& change) { return skipped_roles_.contains(change.role); });
  return {kernel, std::move(analysis),
          [this, allowed](const Candidate& candidate) { return validate(candidate, allowed); },
          analyser(std::move(state))};
}

passes::Analysis TolerantParser::run_passes(passes::Analyse request, bool is_parsed,
                                            std::set<std::string>& broken_passes) {
  if (is_parsed) {
    if (auto analysis = passes_.ask(request, stop_)) return std::move(*analysis);
    if (auto analysis = skip_broken_passes(request, broken_passes)) return std::move(*analysis);
    warn_once("the passes cannot analyse this kernel; cutting lines and tokens instead");
  }
  request.dialect.reset();
  request.skipped_passes = broken_passes;
  return passes_.ask_or_empty(request, stop_);
}

std::optional<passes::Analysis> TolerantParser::skip_broken_passes(passes::Analyse& request,
                                                                   std::set<std::string>& broken_passes) {
  const auto names = passes_.ask_or_empty(passes::ListPasses{}, stop_);
  request.skipped_passes = {names.begin(), names.end()};
  std::optional<passes::Analysis> analysis = passes_.ask(request, stop_);
  if (!analysis) return std::nullopt;
  for (const std::string& name : names) {
    if (broken_passes.contains(name)) continue;
    request.skipped_passes.erase(name);
    if (auto with_it = passes_.ask(request, stop_)) {
      analysis = std::move(with_it);
    } else {
      request.skipped_passes.insert(name);
      broken_passes.insert(name);
      warn_once("the pass \"" + name + "\" crashed or hung, and is skipped from now on");
    }
  }
  return analysis;
}

std::optional<DroppedCode> TolerantParser::validate(const Candidate& candidate,
                                                    const std::optional<passes::Faults>& allowed) {
  const passes::Kernel& kernel = candidate.kernel;
  if (kernel.tokens.empty()) return std::nullopt;
  if (!allowed) return DroppedCode{};
  auto found = passes_.ask(passes::Validate{render(kernel), dialect_}, stop_);
  if (!found) return std::nullopt;
  if (std::ranges::includes(*allowed, found->faults)) return std::move(found->optimised_away);
  // For work on the passes: a change that does not parse by itself lacks a repair. Several together may still conflict.
  static const bool is_strict = std::getenv("CLSHRINK_STRICT") != nullptr;
  if (is_strict && candidate.steps.size() == 1 && !candidate.steps[0].change->may_be_invalid &&
      candidate.steps[0].change->role != passes::PassRole::deletes_text && allowed->empty() &&
      found->faults.begin()->starts_with("error"))
    throw std::logic_error("a change of the pass " + candidate.pass + " does not parse: " + *found->faults.begin() +
                           '\n' + render(kernel).text);
  return std::nullopt;
}

void TolerantParser::warn_once(const std::string& warning) {
  if (warnings_.insert(warning).second) warn_(warning);
}

}  // namespace clshrink
