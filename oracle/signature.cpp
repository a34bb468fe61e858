#include "oracle/signature.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <re2/re2.h>

#include <algorithm>
#include <array>

#include <span>
#include "oracle/base/errors.h"
#include "oracle/base/text.h"
#include "oracle/base/to_re2.h"

namespace clshrink::oracle {
namespace {

constexpr std::array<std::string_view, 9> outcome_names{"builds",         "source-error", "resource-limit",
                                                        "internal-error", "crash",        "memory",
                                                        "time",           "wrong-result", "inconclusive"};

std::string cause_of(const Signature& signature) {
  if (signature.frames.empty()) return signature.message;
  return std::string(trim(fmt::format("{} in {}", signature.message, fmt::join(signature.frames, " < "))));
}

// Offsets, line numbers and the versions in libraries' names.
std::string without_positions(std::string cause) {
  static const RE2 position(R"(\+0x[0-9a-f]+|:\d+\b|(?:-[\d.]+)?\.so[\d.]*)");
  RE2::GlobalReplace(&cause, position, "");
  return cause;
}

// A detailed signature contains the words of the coarse signature for the same failure, but may have another outcome.
bool is_same_cause(const Signature& one, const Signature& other, std::string (*normalise)(std::string)) {
  if (other.is_coarse && !one.is_coarse) return is_same_cause(other, one, normalise);
  const std::string cause = normalise(cause_of(one)), other_cause = normalise(cause_of(other));
  if (one.is_coarse == other.is_coarse) return one.outcome == other.outcome && cause == other_cause;
  return (one.outcome == other.outcome || one.outcome == Outcome::internal_error) &&
         other_cause.find(cause.substr(0, cause.find_last_not_of(" !") + 1)) != std::string::npos;
}

// The same hot spot may be up to two frames deeper for one kernel than for another. An empty stack was not sampled, and
// matches any hot spot.
bool is_same_hot_spot(const std::vector<std::string>& one, const std::vector<std::string>& other) {
  if (one.size() > other.size()) return is_same_hot_spot(other, one);
  constexpr std::size_t frames_compared = 2, max_deeper = 2;
  const auto innermost = [](const auto& stack, std::size_t count) {
    return std::span(stack).first(std::min(count, stack.size()));
  };
  const auto function_of = [](std::string_view frame) { return frame.substr(frame.find('(') + 1); };
  return one.empty() || !std::ranges::search(innermost(other, frames_compared + max_deeper),
                                             innermost(one, frames_compared), {}, function_of, function_of)
                             .empty();
}

}  // namespace

std::string_view to_string(Outcome outcome) { return outcome_names.at(static_cast<std::size_t>(outcome)); }

Outcome parse_outcome(std::string_view name) {
  const auto* known = std::ranges::find(outcome_names, name);
  if (known == outcome_names.end())
    throw BadInput(
        fmt::format("'{}' is not an outcome that this clshrink knows. Use the version that wrote the file.", name));
  return static_cast<Outcome>(known - outcome_names.begin());
}

bool Signature::is_same_but_for_frames(const Signature& other) const {
  return outcome == Outcome::crash && other.outcome == outcome && stage == other.stage && message == other.message &&
         !frames.empty() && !other.frames.empty();
}

bool Signature::matches(const Signature& other) const {
  if (is_same_but_for_frames(other) &&
      std::ranges::count(other_frames, other.frames) + std::ranges::count(other.other_frames, frames) > 0)
    return true;
  return stage == other.stage && is_same_hot_spot(hot_spot, other.hot_spot) &&
         is_same_cause(*this, other, [](std::string cause) { return cause; });
}

bool Signature::resembles(const Signature& other) const {
  return matches(other) || is_same_cause(*this, other, without_positions);
}

std::string to_string(const Signature& signature) {
  if (signature.outcome == Outcome::builds) return "";
  const std::string cause =
      cause_of(signature) + (signature.hot_spot.empty() ? "" : " in " + signature.hot_spot.front());
  return fmt::format("{}{}: {}", to_string(signature.outcome), signature.stage.empty() ? "" : " at " + signature.stage,
                     cause.empty() ? "no reason given" : cause);
}

}  // namespace clshrink::oracle
