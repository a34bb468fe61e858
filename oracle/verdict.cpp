#include "oracle/verdict.h"

#include <fmt/format.h>

#include "oracle/numbers.h"

namespace clshrink::oracle {

Verdict cut_off(Verdict verdict, Resource resource, const Limits& limits) {
  const bool is_memory = resource == Resource::memory;
  verdict.outcome = is_memory ? Outcome::memory : Outcome::time;
  verdict.signature = {verdict.outcome, "", "over the limit"};
  verdict.message =
      is_memory ? "it used more than " + to_string(limits.memory) : "it took more than " + to_string(limits.time);
  verdict.over_limit = true;

  auto& samples = verdict.profile.samples;
  Cost used;
  for (std::size_t at = 0; at < samples.size(); ++at) {
    used.memory.count += samples[at].growth.count;
    used.wall_time = used.cpu_time += samples[at].cpu_time;
    if (amount_of(resource, used) <= amount_of(resource, {limits.memory, limits.time})) continue;
    samples.resize(at + 1);
    verdict.cost = used;
  }
  return verdict;
}

std::string to_string(const Mismatch& mismatch) {
  return fmt::format("{} is {}, and should be {}{}", mismatch.element, mismatch.actual, mismatch.expected,
                     mismatch.count > 1 ? fmt::format(" (1 of {} wrong numbers)", mismatch.count) : "");
}

}  // namespace clshrink::oracle
