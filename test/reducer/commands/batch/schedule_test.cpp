#include "reducer/commands/batch/run/schedule.h"

#include "oracle/compilers/ocloc.h"
#include "reducer/commands/batch/output/similarity.h"
#include "test/support/catch.h"
#include "test/support/fixtures.h"

namespace clshrink::batch {
namespace {

using namespace std::chrono_literals;
using oracle::Outcome;
using State = Record::State;
using Order = std::vector<std::size_t>;

constexpr Time evening(1000h);
constexpr Bytes gigabytes(std::uint64_t count) { return {count << 30}; }

Record failing(const std::string& signature, std::size_t bytes, Outcome outcome = Outcome::crash) {
  return {.state = State::failing,
          .outcome = outcome,
          .signature = {outcome, "", signature},
          .bytes = bytes,
          .began_healthy = true};
}

Batch batch_of(const std::vector<Record>& records, const BuildSpec& spec = {}) {
  Batch batch{.records = records};
  for (std::size_t entry = 0; entry < records.size(); ++entry)
    batch.entries.push_back({"", std::to_string(entry), std::make_shared<BuildSettings>(spec)});
  batch.rows = {{}};
  return batch;
}

Record reduced(Record record) {
  record.state = State::reduced;
  return record;
}

TEST_CASE("all are checked first, then the smallest of each failure is reduced, then hogs, then repeats") {
  const std::vector verdicts{failing("a", 30), failing("a", 20), failing("hog", 50, Outcome::memory), failing("b", 90),
                             failing("hog", 40, Outcome::memory)};
  Batch batch = batch_of(std::vector<Record>(verdicts.size()));
  Schedule schedule(batch, {});
  Order order;
  while (const auto turn = schedule.next(evening)) {
    order.push_back(turn->entry);
    schedule.finish(*turn, turn->is_check ? verdicts[turn->entry] : reduced(verdicts[turn->entry]), evening);
  }
  CHECK(order == Order{0, 1, 2, 3, 4, 1, 4, 3, 2, 0});
  CHECK(schedule.is_done());
}

TEST_CASE("no reduction starts while a first check is running") {
  Batch batch = batch_of({failing("a", 1), {}});
  Schedule schedule(batch, {.slots = 2});
  CHECK(schedule.next(evening).value().entry == 1);
  CHECK_FALSE(schedule.next(evening));
}

TEST_CASE("stubborn kernels leave time for all the others") {
  const bool has_deadline = GENERATE(true, false);
  const bool hangs_in_check = has_deadline && GENERATE(true, false);
  std::vector<Record> records(3, hangs_in_check ? Record() : failing("", 1));
  for (std::size_t stubborn = 0; stubborn < records.size(); ++stubborn)
    records[stubborn].signature.message = std::to_string(stubborn);
  records.resize(40, failing("0", 2));
  Batch batch = batch_of(records);
  Schedule schedule(batch, {.deadline = has_deadline ? std::optional(evening + 8h) : std::nullopt});

  for (Time now = evening; now < evening + 8h;) {
    const WorkItem turn = schedule.next(now).value();
    const bool is_stubborn = turn.entry < 3;
    const Seconds slice = turn.slice.value_or(8h);
    const bool finishes = !is_stubborn && slice >= 1min;
    now += finishes ? 1min : slice;
    schedule.finish(turn, finishes ? reduced(records[turn.entry]) : records[turn.entry], now);
  }
  CHECK(std::ranges::count(batch.records, State::reduced, &Record::state) == 37);
}

TEST_CASE("a short budget finishes the checks that fit into it") {
  Batch batch = batch_of(std::vector<Record>(6));
  Schedule schedule(batch, {.deadline = evening + 30s});
  for (Time now = evening; const auto turn = schedule.next(now);) {
    const bool finishes = turn->slice.value_or(1h) >= 6s && now + 6s <= evening + 30s;
    now += finishes ? 6s : turn->slice.value_or(1h);
    schedule.finish(*turn, finishes ? Record{.state = State::builds, .cost = {.wall_time = 6s}} : Record(), now);
  }
  CHECK(std::ranges::count(batch.records, State::builds, &Record::state) == 5);
}

TEST_CASE("turns run together only if their memory limits fit") {
  Batch batch = batch_of(std::vector<Record>(5), {.max_memory = gigabytes(3)});
  Schedule schedule(batch, {.slots = 8, .memory = gigabytes(7)});
  const WorkItem first = schedule.next(evening).value();
  CHECK(schedule.next(evening));
  CHECK_FALSE(schedule.next(evening));
  schedule.finish(first, {.state = State::builds}, evening);
  CHECK(schedule.next(evening));
}

TEST_CASE("a check that outgrows its share of the memory is repeated alone") {
  Batch batch = batch_of(std::vector<Record>(2));
  Schedule schedule(batch, {.slots = 2, .memory = gigabytes(16)});
  const WorkItem hog = schedule.next(evening).value();
  const WorkItem other = schedule.next(evening).value();
  CHECK((hog.is_capped && hog.memory == gigabytes(8)));
  schedule.finish(hog, {.needs_all_memory = true}, evening);
  CHECK_FALSE(schedule.next(evening));
  schedule.finish(other, {.state = State::builds}, evening);
  const WorkItem again = schedule.next(evening).value();
  CHECK((again.entry == hog.entry && !again.is_capped && again.memory == gigabytes(16)));
}

TEST_CASE("one target's pause does not hold up another target") {
  Batch batch = batch_of(std::vector<Record>(3));
  batch.entries[2].settings = std::make_shared<BuildSettings>(BuildSpec{.target = {oracle::Ocloc{"skl"}}});
  Schedule schedule(batch, {});
  schedule.finish(schedule.next(evening).value(), {.outage = "gone", .began_healthy = true}, evening);
  CHECK(test::contains(schedule.outages().at(0), "Paused"));
  CHECK(schedule.next(evening).value().entry == 2);
  CHECK_FALSE(schedule.next(evening));

  schedule.finish(schedule.next(evening + 1min).value(), {.state = State::builds, .began_healthy = true},
                  evening + 1min);
  CHECK(schedule.outages().empty());
}

TEST_CASE("a kernel that brings the device down each time is set aside") {
  Batch batch = batch_of(std::vector<Record>(2));
  Schedule schedule(batch, {});
  for (Time now = evening; now < evening + 3h; now += 1h)
    schedule.finish(schedule.next(now).value(), {.outage = "gone", .began_healthy = true}, now);
  CHECK(test::contains(batch.records[0].skip_reason, "stopped answering"));
  CHECK(schedule.next(evening + 3h).value().entry == 1);
}

TEST_CASE("--until means the next time that the clock shows it") {
  const Clock::time_point now = Clock::from_time_t(1'700'000'000);
  const Time seven = next_time_of_day("07:00", now);
  CHECK((seven > now && seven <= now + 24h));
  const auto at_seven = std::chrono::time_point_cast<Clock::duration>(seven);
  CHECK(next_time_of_day("7:30", at_seven) == seven + 30min);
  CHECK(next_time_of_day("06:00", at_seven) == seven + 23h);
  for (const char* text : {"", "7", "24:00", "07:60", "7pm"}) CHECK_THROWS(next_time_of_day(text, now));
}

TEST_CASE("kernels are alike whatever their names, numbers and layout, but not with other built-ins") {
  const Trigrams one = trigrams_of("kernel void a(global long *p) { for (int i = 0; i < 64; i++) p[i] = clz(p[i]); }");
  CHECK(are_alike(one, trigrams_of("__kernel void b(__global long*q){\nfor(int j=1;j<9;j++)q[j]=clz(q[j]);} // c")));
  CHECK_FALSE(are_alike(one, trigrams_of("kernel void a(global float *p) { if (p[0]) return; *p = pow(*p, 2); }")));
  CHECK_FALSE(are_alike(trigrams_of("void f(float x) { sin(x); }"), trigrams_of("void f(float x) { tgamma(x); }")));
}

}  // namespace
}  // namespace clshrink::batch
