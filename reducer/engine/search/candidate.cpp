#include "reducer/engine/search/candidate.h"

#include <algorithm>
#include <unordered_set>

namespace clshrink {
namespace {

// By bisection, adds those of `steps` with which the kernel stays valid, for as long as there are parses left.
void add_valid(const Analysed& base, std::span<const Step> steps, std::vector<Step>& valid, int& parses,
               bool may_all_be_valid = true) {
  const std::size_t before = valid.size(), half = steps.size() / 2;
  if (may_all_be_valid) {
    if (--parses < 0) return;
    valid.insert(valid.end(), steps.begin(), steps.end());
    if (base.validator(base.apply(valid))) return;
    valid.resize(before);
  }
  if (steps.size() < 2) return;
  add_valid(base, steps.first(half), valid, parses);
  // If all of the first half was valid, the fault lies in the second.
  add_valid(base, steps.subspan(half), valid, parses, valid.size() < before + half);
}

}  // namespace

Candidate Analysed::apply(std::span<const Step> steps) const {
  passes::Draft draft(kernel, analysis.removable);
  Candidate candidate{.pass = steps.front().change->pass};
  for (const Step& step : steps) {
    if (draft.add(*step.change, step.clean_up)) candidate.steps.push_back(step);
  }
  const auto losses = draft.losses_since({});
  candidate.losses.assign(losses.begin(), losses.end());
  candidate.kernel = draft.apply();
  return candidate;
}

bool Analysed::validate(Candidate& candidate) const {
  const std::optional<DroppedCode> dropped = validator(candidate);
  if (!dropped) return false;
  std::unordered_set<passes::Index> newly_dropped;  // by id
  for (const auto [begin, end] : *dropped) {
    for (passes::Index token = begin; token < end; ++token) newly_dropped.insert(candidate.kernel.tokens[token].id);
  }
  for (const auto [begin, end] : analysis.optimised_away) {
    for (passes::Index token = begin; token < end; ++token) newly_dropped.erase(kernel.tokens[token].id);
  }
  for (passes::Index token = 0; token < kernel.tokens.size(); ++token) {
    if (newly_dropped.contains(kernel.tokens[token].id)) candidate.losses.push_back({token, passes::Risk::high});
  }
  return true;
}

namespace {

// With all removals after which the compiler should generate the same code, as far as the kernel stays valid.
std::optional<Candidate> cosmetic_removals(const Analysed& whole, std::optional<passes::PassRole> role) {
  constexpr int max_parses = 100;
  std::vector<Step> steps;
  for (const passes::Change& change : whole.analysis.changes) {
    const auto only_removes = [](const passes::Edit& edit) { return edit.pieces.empty(); };
    if (change.role == role.value_or(change.role) && change.risk == passes::Risk::cosmetic &&
        std::ranges::all_of(change.edits, only_removes))
      steps.push_back({&change});
  }
  std::vector<Step> valid;
  int parses = max_parses;
  if (!steps.empty()) add_valid(whole, steps, valid, parses);
  return valid.empty() ? std::nullopt : std::optional(whole.apply(valid));
}

}  // namespace

passes::Kernel without_leftovers(const passes::Kernel& kernel, const Analyser& analyser) {
  const Analysed whole = analyser(kernel, passes::Granularity::expressions);
  const std::optional<Candidate> cut = cosmetic_removals(whole, std::nullopt);
  return cut && cut->kernel.tokens.size() < kernel.tokens.size() ? without_leftovers(cut->kernel, whole.next) : kernel;
}

passes::Kernel without_unused_code(const passes::Kernel& kernel, const Analyser& analyser) {
  const Analysed whole = analyser(kernel, passes::Granularity::declarations);
  std::optional<Candidate> cut = cosmetic_removals(whole, passes::PassRole::removes_unused);
  if (!cut) return kernel;
  // Dead code instantiates templates, and only a new parse shows what those kept alive.
  const bool may_go_on = std::ranges::count(cut->kernel.tokens, "template", &passes::Token::text) > 0 &&
                         20 * cut->kernel.tokens.size() < 19 * kernel.tokens.size();
  return may_go_on ? without_unused_code(cut->kernel, whole.next) : std::move(cut->kernel);
}

std::uint64_t Analysed::key_of(const Step& step) const {
  std::uint64_t key = std::hash<std::string>{}(step.change->pass) + static_cast<std::uint64_t>(step.clean_up);
  const auto mix = [&](std::uint64_t value) { key = (key ^ (key >> 29) ^ value) * 0x9e3779b97f4a7c15; };
  for (const passes::Edit& edit : step.change->edits) {
    mix(edit.span.begin < kernel.tokens.size() ? kernel.tokens[edit.span.begin].id : 0);
    mix(edit.span.size());
    for (const passes::Insertion& piece : edit.pieces)
      mix(piece.text.find('$') == std::string::npos ? std::hash<std::string>{}(piece.text) : 0);
  }
  return key;
}

}  // namespace clshrink
