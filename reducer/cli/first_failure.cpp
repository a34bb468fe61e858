#include "reducer/cli/first_failure.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "oracle/base/errors.h"
#include "reducer/cli/build_flags.h"
#include "reducer/engine/builds/limits.h"
#include "reducer/engine/input/parser_client.h"
#include "reducer/support/terminal/status_line.h"

namespace clshrink {
namespace {

CheckedSpec build_once(const BuildSpec& given, ParserClient& passes, StatusLine& line, const std::stop_token& stop) {
  BuildSpec spec = given;
  load_launch(spec, stop);
  auto runner = std::make_unique<Runner>(
      spec.target, 1,
      Runner::Listeners{.on_activity = [&](const std::string& activity) { line.show_detail(activity); }});
  Input input = read_input(spec, Reading::to_build, passes, *runner, stop);
  oracle::Verdict verdict = runner->build(
      {input.source.text, without_headers(spec.options), spec.limits(runner->default_limits(stop))}, stop);
  return {given, std::move(spec), std::move(runner), std::move(input), std::move(verdict)};
}

void print_warnings(const BuildSpec& spec) {
  for (const std::string& warning : warnings_for(spec)) fmt::print(stderr, "{}\n", warning);
}

CheckedSpec first_failing_command(const std::vector<BuildSpec>& specs, ParserClient& passes, StatusLine& line,
                                  const std::stop_token& stop) {
  const auto rank = [](const oracle::Verdict& verdict) {
    const bool builds = verdict.outcome == oracle::Outcome::builds;
    return std::tuple(is_reducible(verdict.outcome), !builds, builds ? verdict.cost.cpu_time : Seconds());
  };
  std::optional<CheckedSpec> chosen;
  std::size_t number = 0;
  for (std::size_t at = 0; at < specs.size() && !(chosen && is_reducible(chosen->verdict.outcome)); ++at) {
    line.show(fmt::format("building with command {} of {}", at + 1, specs.size()), false);
    CheckedSpec checked = build_once(specs[at], passes, line, stop);
    if (chosen && rank(checked.verdict) <= rank(chosen->verdict)) continue;
    chosen.emplace(std::move(checked));
    number = at + 1;
  }
  const BuildSpec& spec = chosen->spec;
  line.note(fmt::format(
      "{} has {} commands. {} command {}: {}", spec.kernel.string(), specs.size(),
      chosen->verdict.outcome == oracle::Outcome::builds ? "All of them build it. The slowest is" : "It fails with",
      number, shell_quote(spec.target.compiler->command_for_vendor(spec.target, spec.options))));
  return std::move(*chosen);
}

}  // namespace

CheckedSpec first_failure(const std::vector<BuildSpec>& specs, const std::stop_token& stop) {
  print_warnings(specs.front());
  ParserClient passes;
  StatusLine line;
  if (specs.size() == 1) {
    line.show(specs.front().target.check ? "running" : "building", false);
    return build_once(specs.front(), passes, line, stop);
  }
  if (!specs.front().target.check) return first_failing_command(specs, passes, line, stop);

  std::optional<CheckedSpec> chosen;
  std::vector<std::string> refusals;
  const auto is_right = [](const CheckedSpec& checked) { return checked.verdict.outcome == oracle::Outcome::builds; };
  for (const BuildSpec& spec : specs) {
    const std::string name = spec.target.check->launch_file.parent_path().filename();
    line.show("running " + name, false);
    try {
      CheckedSpec checked = build_once(spec, passes, line, stop);
      const bool is_found = is_reducible(checked.verdict.outcome);
      if (is_right(checked)) line.note(fmt::format("The results of {} are right.", name));
      if (!is_right(checked) && !is_found) line.note(fmt::format("In {}: {}.", name, checked.verdict.message));
      if (is_found || !chosen || is_right(*chosen)) chosen.emplace(std::move(checked));
      if (is_found) break;
    } catch (const BadInput& error) {
      refusals.push_back(fmt::format("{} is not checked: {}", name, error.what()));
    }
  }
  if (!refusals.empty() && (!chosen || is_right(*chosen))) throw BadInput(fmt::format("{}", fmt::join(refusals, "\n")));
  for (const std::string& refusal : refusals) line.note(refusal);
  return std::move(*chosen);
}

BuildSpec choose_spec(const std::vector<BuildSpec>& specs, const std::stop_token& stop) {
  if (specs.size() > 1) {
    // A command that hangs is the one to take, and need not be waited for.
    std::vector<BuildSpec> watched = specs;
    for (BuildSpec& spec : watched)
      if (!spec.target.check) spec.timeout = spec.timeout.value_or(longest_watch);
    BuildSpec chosen = first_failure(watched, stop).given;
    chosen.timeout = specs.front().timeout;
    return chosen;
  }
  print_warnings(specs.front());
  return specs.front();
}

}  // namespace clshrink
