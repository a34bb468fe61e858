#include "reducer/commands/fix/advice.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <re2/re2.h>

#include "reducer/engine/input/parser_client.h"

namespace clshrink {
namespace {

void advise_on_arrays(const Problem& problem, const passes::Bulk& bulk, std::vector<Remark>& advice) {
  constexpr std::uint64_t large_table = 1 << 20;
  std::map<std::string, std::pair<std::uint64_t, Argv>> local_memory;
  for (const auto& [name, kernel, offset, bytes] : bulk.arrays) {
    const std::string where = fmt::format("{} at {}", name, problem.source.in_words({problem.source.line_at(offset)}));
    if (!kernel.empty()) {
      local_memory[kernel].first += bytes;
      local_memory[kernel].second.push_back(where);
    } else if (bytes >= large_table) {
      advice.push_back({fmt::format("Pass this table of {} as a buffer, so that the compiler never sees it",
                                    to_string(Bytes{bytes})),
                        where});
    }
  }
  std::uint64_t limit = 0;
  const bool is_known =
      problem.facts.contains("local_memory") && RE2::FullMatch(problem.facts.at("local_memory"), R"((\d+))", &limit);
  constexpr std::uint64_t usual_limit = 64 << 10;
  for (const auto& [kernel, use] : local_memory) {
    if (use.first <= (is_known ? limit : usual_limit)) continue;
    advice.push_back(
        {fmt::format("A kernel's local arrays take {} bytes, and {}. Make them smaller, or pass a global buffer",
                     use.first,
                     is_known ? fmt::format("the device has {}", limit)
                              : fmt::format("few devices have more than {}", usual_limit)),
         fmt::format("{}", fmt::join(use.second, ", "))});
  }
}

// By bisection. A value may also be too small to be valid.
std::optional<Remark> largest_value(const BuildOptions& options, std::size_t index, const std::string& name,
                                    std::uint64_t too_large, const BuildWith& build) {
  constexpr int max_builds = 12;
  std::optional<std::pair<std::uint64_t, Cost>> best;
  for (std::uint64_t low = 0, builds = 0; low + 1 < too_large && builds < max_builds; ++builds) {
    const std::uint64_t value = std::midpoint(low, too_large);
    BuildOptions changed = options;
    changed[index] = options_from({fmt::format("-D{}={}", name, value)}).front();
    const oracle::Verdict verdict = build(changed);
    if (verdict.outcome == oracle::Outcome::builds) best = {value, verdict.cost};
    (verdict.outcome == oracle::Outcome::builds || verdict.outcome == oracle::Outcome::source_error ? low : too_large) =
        value;
  }
  if (!best) return std::nullopt;
  return Remark{"With a smaller size it builds, in " + to_string(best->second),
                best->first + 1 == too_large
                    ? fmt::format("-D{}={} is the largest that builds", name, best->first)
                    : fmt::format("-D{}={} builds, and {} does not", name, best->first, too_large)};
}

}  // namespace

std::vector<Remark> find_advice(const Problem& problem, const BuildWith& build, ParserClient& passes,
                                const std::stop_token& stop) {
  const auto measure = [&](const std::string& definitions) {
    passes::Options options = problem.parse_options;
    options.definitions += definitions;
    return passes.ask_or_empty(passes::MeasureBulk{problem.source.text(), options}, stop);
  };
  const passes::Bulk bulk = measure("");
  std::vector<Remark> advice;
  advise_on_arrays(problem, bulk, advice);

  const BuildOptions options = without_headers(problem.spec.options);
  for (std::size_t index = 0; index < options.size(); ++index) {
    std::string name;
    std::uint64_t value = 0;
    if (options[index].kind != BuildOption::Kind::define ||
        !RE2::FullMatch(options[index].value, R"((\w+)=(\d+))", &name, &value) || value < 2)
      continue;
    // Other definitions choose among variants, and a lower value would mean another kernel.
    const auto amount_at = [&](std::uint64_t lower) {
      return measure(fmt::format("#undef {0}\n#define {0} {1}\n", name, lower)).amount;
    };
    if (const double amount = amount_at(value / 2);
        amount >= bulk.amount || (value > 3 && amount_at(value / 4) >= amount))
      continue;
    if (const auto remark = largest_value(options, index, name, value, build)) advice.push_back(*remark);
  }
  return advice;
}

}  // namespace clshrink
