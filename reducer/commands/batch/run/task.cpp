// One task of a Slurm job array: some turns, taken one after another on whichever node it gets.
#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "reducer/commands/batch/run/runners.h"
#include "reducer/commands/batch/run/slots.h"

namespace clshrink::batch {
namespace {

namespace fs = std::filesystem;
using nlohmann::json;

constexpr int task_format = 1;

Record take_turn(Slots& slot, const json& planned, const Entry& entry, const Record& record) {
  WorkItem turn;
  if (planned.contains("seconds")) turn.slice = Seconds(planned["seconds"].get<double>());
  for (const json& row : planned.value("versions", json::array()))
    turn.versions.add({row.at(0), row.at(1)}, oracle::parse_outcome(row.at(2).get<std::string>()));
  slot.start(turn, entry, record);
  while (true)
    if (auto done = slot.wait(); !done.empty()) return std::move(done.front().second);
}

json plan_of(const WorkItem& turn, const Entry& entry, const Record& record) {
  json planned{{"name", entry.name}, {"label", entry.label}, {"job", spec_to_json(entry.spec())}, {"record", record}};
  if (turn.slice) planned["seconds"] = turn.slice->count();
  if (const auto& earlier = entry.earlier)
    planned["earlier"] = {
        {"record", earlier->record}, {"key", earlier->key}, {"folder", earlier->batch_folder.string()}};
  for (const auto& [compiler, outcome] : turn.versions.rows())
    planned["versions"].push_back(json::array({compiler.name, compiler.version, to_string(outcome)}));
  return planned;
}

Entry entry_in(const json& planned) {
  const BuildSpec spec = spec_from_json(planned.at("job"));
  Entry entry{planned.at("name"), spec.kernel, std::make_shared<BuildSettings>(spec), planned.value("label", Label())};
  if (const auto earlier = planned.find("earlier"); earlier != planned.end()) {
    entry.earlier = std::make_shared<const Earlier>(
        Earlier{earlier->at("record"), earlier->at("key"), earlier->at("folder").get<std::string>()});
  }
  return entry;
}

}  // namespace

void write_task(const fs::path& file, const Batch& batch, const std::vector<WorkItem>& turns, const fs::path& records,
                std::optional<Time> deadline) {
  json task{{"folder", batch.folder.string()}, {"records", records.string()}};
  if (deadline) task["deadline"] = deadline->time_since_epoch().count();
  for (const WorkItem& turn : turns)
    task["turns"].push_back(plan_of(turn, batch.entries[turn.entry], batch.records[turn.entry]));
  write_json(file, std::move(task), task_format);
}

void run_task(const fs::path& file, const std::stop_token& stop) {
  const json task = read_json(file, task_format);
  const fs::path records = task.at("records").get<std::string>();
  std::optional<Time> deadline;
  if (task.contains("deadline")) deadline = Time(Seconds(task["deadline"].get<double>()));

  std::map<Digest, Record> earlier;
  std::size_t offset = 0;
  read_records(records, offset,
               [&](Digest key, const Label& /*label*/, Record record) { earlier[key] = std::move(record); });
  const RecordLog log(records);
  // Slurm signals the compiler together with us, so a stop leaves no time to confirm. The journal loses nothing.
  Slots slot(task.at("folder").get<std::string>(), 1, deadline, {stop, stop});

  for (const json& planned : task.at("turns")) {
    if (stop.stop_requested() || (deadline && Clock::now() >= *deadline)) return;
    const Entry entry = entry_in(planned);
    const Record before = planned.at("record");
    if (const auto known = earlier.find(entry.key()); known != earlier.end() && known->second.state != before.state)
      continue;
    const Record after = take_turn(slot, planned, entry, before);
    if (stop.stop_requested() && after.state == Record::State::unchecked) return;
    log.add(entry, after);
    fmt::print(stderr, "{}: {} {}{}\n", entry.name, json(after)["state"].get<std::string>(), after.skip_reason,
               after.outage);
    if (!after.outage.empty()) return;  // and leaves the node to others
  }
}

}  // namespace clshrink::batch
