#include "reducer/commands/explain/own_faults.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include "reducer/engine/input/parser_client.h"

namespace clshrink {
namespace {

Remark resource_limit(const Result& result) {
  const auto mentions = [&](std::string_view word) { return result.verdict.message.find(word) != std::string::npos; };
  std::string cure = "Use smaller arrays, fewer arguments or a smaller work-group, or split the kernel";
  if (mentions("local") || mentions("shared") || mentions("SLM")) {
    cure = "Make its local arrays smaller, or move them to global memory";
    if (result.facts.contains("local_memory"))
      cure += fmt::format(": the device has {} bytes", result.facts.at("local_memory"));
  } else if (mentions("constant")) {
    cure = "Move its constant tables to global memory";
  } else if (mentions("private") || mentions("stack") || mentions("scratch") || mentions("register")) {
    cure = "Make its private arrays smaller, or move them to global memory";
  }
  return {"The kernel crosses a resource limit: it needs more than the device has. " + cure, result.input_message};
}

std::vector<passes::Index> recursive_calls(const SavedResult& reduced, ParserClient& passes,
                                           const std::stop_token& stop) {
  if (language_of(reduced.result.spec.target).allows_recursion) return {};
  std::vector<passes::Index> calls;
  const auto traits = passes.ask_or_empty(passes::FindTraits{reduced.kernel, reduced.parse_options()}, stop);
  for (const auto& [name, offset, narrowing] : traits.constructs)
    if (name == passes::Traits::recursion) calls.push_back(offset);
  return calls;
}

std::vector<passes::Index> undefined_inline_functions(const SavedResult& reduced, ParserClient& passes,
                                                      const std::stop_token& stop) {
  static const RE2 is_missing("(?i)undefined|unresolved|cannot find symbol|not defined|no definition");
  if (!RE2::PartialMatch(reduced.result.verdict.log, is_missing)) return {};
  std::vector<passes::Index> functions;
  const auto outline = passes.ask_or_empty(passes::FindOutline{reduced.kernel, reduced.parse_options()}, stop);
  for (const auto& function : outline.functions)
    if (function.lacks_definition) functions.push_back(function.bytes.begin);
  return functions;
}

}  // namespace

std::vector<Remark> find_own_faults(const SavedResult& reduced, ParserClient& passes, const std::stop_token& stop,
                                    const Locate& locate) {
  std::vector<Remark> faults;
  const auto add = [&](const char* what, const std::vector<passes::Index>& places) {
    if (!places.empty()) faults.push_back({what, locate ? locate(places) : ""});
  };
  add("OpenCL C does not support recursion, though a compiler should say so and not fail. Use a loop and a stack "
      "instead",
      recursive_calls(reduced, passes, stop));
  add(inline_without_definition, undefined_inline_functions(reduced, passes, stop));
  if (reduced.result.verdict.outcome == oracle::Outcome::resource_limit)
    faults.push_back(resource_limit(reduced.result));
  return faults;
}

}  // namespace clshrink
