#include <array>

#include "reducer/commands/batch/record.h"

namespace clshrink::batch {

std::string_view to_string(Change change) {
  constexpr std::array names{"", "new", "fixed", "changed", "same"};
  return names.at(static_cast<std::size_t>(change));
}

bool has_grown(const Record& before, const Cost& now, const Cost& empty_now) {
  const auto exceeds = [&](Resource resource, double factor) {
    constexpr Cost least{{64 << 20}, Seconds(1)};
    const double overhead = amount_of(resource, empty_now) - amount_of(resource, before.empty_cost);
    const double expected = amount_of(resource, before.cost) + std::max(overhead, 0.0);
    return amount_of(resource, now) > std::max(factor * expected, expected + amount_of(resource, least));
  };
  return exceeds(Resource::time, 2) || exceeds(Resource::memory, 1.5);
}

Change change_of(const Entry& entry, const Record& now) {
  using State = Record::State;
  if (now.lacks_check()) return Change::none;
  const bool builds = now.status() == "builds";
  if (!entry.earlier || entry.earlier->record.lacks_check()) return builds ? Change::none : Change::is_new;

  const Record& before = entry.earlier->record;
  if (before.status() == "builds")
    return !builds || has_grown(before, now.cost, now.empty_cost) ? Change::is_new : Change::none;
  if (builds) return Change::fixed;
  // A source error, or an input that is set aside, must not hide a failure of the compiler that comes after it.
  if (now.state >= State::failing && before.state < State::failing) return Change::is_new;
  if (now.state == State::unchecked || before.state == State::unchecked)
    return now.state == before.state ? Change::same : Change::changed;
  // In a library with no symbols, offsets are all that tells two crashes apart. They move only with the compiler.
  const bool is_same = now.has_same_programs.value_or(false) ? before.signature.matches(now.signature)
                                                             : before.signature.resembles(now.signature);
  return is_same ? Change::same : Change::changed;
}

}  // namespace clshrink::batch
