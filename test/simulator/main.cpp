// clshrink-simulate FAILURES VARIANT[,VARIANT...] KERNEL...      a variant may be several, as in quick+j4
// Plants that many failures in each kernel, and reduces each with every variant of the search. docs/benchmarks.md has
// the results.
#include <fmt/core.h>

#include <llvm/ADT/StringExtras.h>
#include <filesystem>
#include <numeric>

#include "test/simulator/baseline.h"
#include "test/simulator/planted_failure.h"

namespace clshrink::test {
namespace {

struct Variant : Search::Settings {
  unsigned jobs = 1;
};

// Each "no-" variant switches one mechanism off.
const std::map<std::string, std::function<void(Variant&)>> variants{
    {"default", [](Variant&) {}},
    {"baseline", [](Variant&) {}},
    {"quick", [](Variant& of) { of.is_quick = true; }},
    {"seed", [](Variant& of) { of.tuning.seed += 1000; }},
    {"j2", [](Variant& of) { of.jobs = 2; }},
    {"j4", [](Variant& of) { of.jobs = 4; }},
    {"j16", [](Variant& of) { of.jobs = 16; }},
    {"no-probes", [](Variant& of) { of.tries_probes = false; }},
    {"no-hints", [](Variant& of) { of.hints.clear(); }},
    {"no-risks", [](Variant& of) { of.tuning.break_probability = {0.96, 0.97, 0.98, 0.99, 1}; }},
    {"no-prior", [](Variant& of) { of.tuning.call_weight = 0, of.tuning.filler_weight = 1; }},
    {"no-learning", [](Variant& of) { of.tuning.learning_rate = 0; }},
    {"no-clusters", [](Variant& of) { of.tuning.far_needs = 1e6; }},
    {"no-shared-cause", [](Variant& of) { of.tuning.shared_cause = 0; }},
    {"no-risk-aversion", [](Variant& of) { of.tuning.risk_aversion = 1; }},
    {"no-size-penalty", [](Variant& of) { of.tuning.size_penalty = 0; }},
    {"no-riders", [](Variant& of) { of.tuning.rider_survival = 2; }},
    {"no-foresight", [](Variant& of) { of.tuning.min_foreseen = 0; }},
};

struct Sample {
  passes::Kernel kernel;
  passes::Dialect dialect;
};

Sample read_sample(const std::string& path) {
  const passes::Source source = read_source(passes::Read{std::filesystem::absolute(path)});
  passes::Kernel kernel = prepare_kernel(passes::Prepare{source}).kernel;
  const passes::Dialect dialect = find_dialect(passes::FindDialect{render(kernel).text});
  if (kernel.tokens.empty() || !faults_of(kernel, dialect).empty())
    throw std::runtime_error(path + " is not a kernel that Clang accepts without a warning");
  return {std::move(kernel), dialect};
}

double mean_of(const std::vector<double>& values) {
  return std::reduce(values.begin(), values.end()) / static_cast<double>(values.size());
}

// In logarithms.
struct Figures {
  std::vector<double> builds, rounds, tokens;
};

Figures run_variant(const std::string& name, const std::vector<Sample>& samples, unsigned failures) {
  Figures figures;
  unsigned seed = 0;
  for (const auto& [kernel, dialect] : samples) {
    for (unsigned count = 0; count < failures; ++count) {
      const PlantedFailure failure(kernel, ++seed, dialect);
      Variant variant{{.hints = failure.hints, .tuning = {.seed = seed}}};
      for (const llvm::StringRef part : llvm::split(name, '+')) variants.at(part.str())(variant);
      const Simulation run = name == "baseline" ? CounterBasedSearch(kernel, failure, dialect).run()
                                                : simulate(kernel, failure, variant, variant.jobs, dialect);
      figures.builds.push_back(std::log(run.built.size()));
      figures.rounds.push_back(std::log(run.rounds));
      figures.tokens.push_back(std::log(run.best.tokens.size()));
    }
  }
  return figures;
}

// The geometric mean, and its change from the first variant's with the standard error.
std::string compare(const std::vector<double>& values, const std::vector<double>& first) {
  std::vector<double> squares;
  const double change = mean_of(values) - mean_of(first);
  for (std::size_t at = 0; at < values.size(); ++at) squares.push_back(std::pow(values[at] - first[at] - change, 2));
  return fmt::format("{:6.1f} ({:+4.0f}% ±{:2.0f})", std::exp(mean_of(values)), 100 * std::expm1(change),
                     100 * std::sqrt(mean_of(squares) / static_cast<double>(values.size())));
}

void run(const std::vector<std::string>& arguments) {
  if (arguments.size() < 3) throw std::runtime_error("usage: FAILURES VARIANT[,VARIANT...] KERNEL...");
  std::vector<Sample> samples;
  std::ranges::transform(std::span(arguments).subspan(2), std::back_inserter(samples), read_sample);
  std::optional<Figures> first;
  for (const llvm::StringRef listed : llvm::split(arguments[1], ',')) {
    const std::string name = listed.str();
    for (const llvm::StringRef part : llvm::split(name, '+')) {
      if (!variants.contains(part.str())) throw std::runtime_error("there is no variant " + part.str());
    }
    const Figures figures = run_variant(name, samples, std::stoul(arguments[0]));
    if (!first) first = figures;
    fmt::print("{:18} builds {}   rounds {}   tokens {}\n", name, compare(figures.builds, first->builds),
               compare(figures.rounds, first->rounds), compare(figures.tokens, first->tokens));
    std::fflush(stdout);
  }
}

}  // namespace
}  // namespace clshrink::test

int main(int argc, char** argv) try {
  clshrink::test::run({argv + 1, argv + argc});
} catch (const std::exception& error) {
  fmt::print(stderr, "clshrink-simulate: {}\n", error.what());
  return 2;
}
