// A model of a compiler, for the search of a blow-up: it answers at once, with the cost and the profile of a slow
// build.
//
// It inlines every call, unrolls marked loops up to a threshold, and folds the copies of a statement that touches no
// memory. Each of its passes then takes a power of the count of one operator in a kernel function.
#pragma once

#include <cmath>
#include <random>
#include <ranges>

#include "oracle/oracle.h"
#include "passes/protocol/requests.h"

namespace clshrink::test {

struct ModelPass {
  std::string counted;  // an operator
  double exponent = 1;
  Cost cost_of_1000;  // of that many operators in one kernel function
};

class ModelCompiler {
 public:
  explicit ModelCompiler(std::vector<ModelPass> passes) : passes_(std::move(passes)) {}

  oracle::Verdict operator()(unsigned /*slot*/, const oracle::Build& build, const std::stop_token& /*stop*/) {
    const std::vector<Counts> kernels = count_kernels(build.source);
    oracle::Verdict verdict{.cost = {{100 << 20}, Seconds(0.1)}};
    verdict.profile = {{{"libmodel.so+0x10 (manager)", "manager"}},
                       {{verdict.cost.cpu_time, verdict.cost.memory, {0}}}};
    const double noise = std::exp(std::normal_distribution(0.0, 0.05)(random_));
    for (const ModelPass& pass : passes_) run(pass, cost_of(pass, kernels, noise), build, verdict);
    const oracle::Verdict whole = verdict;
    if (whole.cost.cpu_time > build.limits.time) verdict = cut_off(whole, Resource::time, build.limits);
    if (whole.cost.memory > build.limits.memory) verdict = cut_off(whole, Resource::memory, build.limits);
    verdict.profile = whole.profile;
    verdict.cost = {whole.cost.memory, whole.cost.cpu_time, whole.cost.cpu_time};
    return verdict;
  }

  // What each pass takes, with no noise and no limit.
  std::vector<Cost> exact_costs(const std::string& source) {
    const std::vector<Counts> kernels = count_kernels(source);
    std::vector<Cost> costs;
    costs.reserve(passes_.size());
    for (const ModelPass& pass : passes_) costs.push_back(cost_of(pass, kernels, 1));
    return costs;
  }

 private:
  using Counts = std::map<std::string, double>;

  static Cost cost_of(const ModelPass& pass, const std::vector<Counts>& kernels, double noise) {
    double amount = 0;
    for (Counts counts : kernels) amount += noise * std::pow(counts[pass.counted] / 1000, pass.exponent);
    return {pass.cost_of_1000.memory * amount, pass.cost_of_1000.cpu_time * amount};
  }

  // In steps of a sample, until a limit is crossed.
  void run(const ModelPass& pass, const Cost& cost, const oracle::Build& build, oracle::Verdict& verdict) const {
    const std::string place =
        "libmodel.so+0x" + std::to_string(1 + &pass - passes_.data()) + "0000 (" + pass.counted + ")";
    verdict.profile.frames.push_back({place, place});
    const double steps =
        std::ceil(std::max(cost.cpu_time / Seconds(0.01), static_cast<double>(cost.memory.count >> 20)));
    for (double step = 0; step < steps && verdict.cost.memory <= build.limits.memory &&
                          verdict.cost.cpu_time <= build.limits.time + build.overtime;
         ++step) {
      const auto& sample = verdict.profile.samples.emplace_back(oracle::Profile::Sample{
          cost.cpu_time / steps, cost.memory * (1 / steps), {verdict.profile.frames.size() - 1, 0}});
      verdict.cost = {{verdict.cost.memory.count + sample.growth.count}, verdict.cost.cpu_time + sample.cpu_time};
    }
  }

  const std::string& at(std::size_t token) const { return tokens_.at(token).text; }

  std::vector<Counts> count_kernels(const std::string& source) {
    tokens_ = prepare_kernel(passes::Prepare{{.files = {{"/k.cl", source}}, .text = source}}).kernel.tokens;
    std::vector<Counts> kernels;
    functions_.clear();
    for (std::size_t token = 0, start = 0; token < tokens_.size();) {
      if (at(token) != "{") {
        if (at(token++) == ";") start = token;
        continue;
      }
      const auto header = std::span(tokens_).subspan(start, token - start);
      // Attributes come before the name.
      const auto backwards = std::views::reverse(header);
      const auto parameters = std::ranges::find(backwards, "(", &passes::Token::text);
      folded_.clear();
      const Counts counts = count_statement(token);
      if (parameters != backwards.end()) functions_[parameters[1].text] = counts;
      if (std::ranges::count(header, "kernel", &passes::Token::text) > 0) kernels.push_back(counts);
      start = token;
    }
    return kernels;
  }

  // Moves `token` past the statement.
  Counts count_statement(std::size_t& token) {
    constexpr double max_unrolled = 256;
    Counts counts;
    const auto add = [&](const Counts& more, double times) {
      for (const auto& [name, count] : more) counts[name] += count * times;
    };
    if (tokens_[token].whole_line || at(token) == "for" || at(token) == "if") {
      const bool is_marked = tokens_[token].whole_line;
      double trips = 1;
      for (int depth = 0;
           (depth += static_cast<int>(at(token) == "(") - static_cast<int>(at(token) == ")")) > 0 || at(token) != ")";
           ++token)
        if (is_marked && at(token) == "<") trips = std::atof(at(token + 1).c_str());
      add(count_statement(++token), is_marked && trips <= max_unrolled ? trips : 1);
    } else if (at(token) == "{") {
      for (++token; at(token) != "}";) add(count_statement(token), 1);
      ++token;
    } else {
      std::string text;
      for (; at(token) != ";"; text += at(token++))
        add(functions_.contains(at(token)) ? functions_[at(token)] : Counts{{at(token), 1}}, 1);
      ++token;
      if (text.find_first_of("[*(") == std::string::npos && !folded_.insert(text).second) return {};
    }
    return counts;
  }

  std::vector<ModelPass> passes_;
  std::mt19937 random_{1};
  std::vector<passes::Token> tokens_;
  std::map<std::string, Counts> functions_;
  std::set<std::string> folded_;
};

}  // namespace clshrink::test
