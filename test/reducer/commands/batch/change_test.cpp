#include "reducer/commands/batch/record.h"

#include "test/support/shell.h"

namespace clshrink::test {
namespace {

TEST_CASE("growth is what a kernel costs more, and not what its driver does") {
  const auto cost = [](std::uint64_t megabytes, double seconds) { return Cost{{megabytes << 20}, Seconds(seconds)}; };
  const batch::Record before{.cost = cost(210, 0.7), .empty_cost = cost(205, 0.4)};
  CHECK_FALSE(has_grown(before, cost(230, 1.6), cost(205, 0.4)));
  CHECK(has_grown(before, cost(210, 1.8), cost(205, 0.4)));
  CHECK(has_grown(before, cost(430, 0.7), cost(205, 0.4)));
  CHECK_FALSE(has_grown(before, cost(430, 1.8), cost(425, 0.9)));
  CHECK_FALSE(has_grown(before, cost(230, 1.6), cost(100, 0.1)));
}

TEST_CASE("a crash at other offsets is the same one only if the compiler may have changed") {
  const auto crash_at = [](const std::string& offset) {
    return batch::Record{.state = batch::Record::State::failing,
                         .outcome = oracle::Outcome::crash,
                         .signature = {oracle::Outcome::crash, "", "SIGSEGV", {"libvendor.so+" + offset}}};
  };
  const batch::Entry entry{.earlier = std::make_shared<batch::Earlier>(batch::Earlier{crash_at("0x11")})};
  batch::Record now = crash_at("0x99");
  CHECK(change_of(entry, now) == batch::Change::same);
  now.has_same_programs = true;
  CHECK(change_of(entry, now) == batch::Change::changed);
}

}  // namespace
}  // namespace clshrink::test
