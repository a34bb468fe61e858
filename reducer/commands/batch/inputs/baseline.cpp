#include <fmt/format.h>

#include <nlohmann/json.hpp>
#include <unordered_map>

#include "oracle/json.h"
#include "reducer/commands/batch/inputs/gather.h"

namespace clshrink::batch {
namespace {

namespace fs = std::filesystem;

struct Known {
  std::map<Label, std::shared_ptr<const Earlier>> by_label;
  std::unordered_map<Digest, std::shared_ptr<const Earlier>> by_key;  // for a path that is now spelt in another way
};

Known read_batch(const fs::path& folder) {
  if (!fs::is_directory(folder / batch_file::records))
    throw BadInput(fmt::format("--baseline names {}, which is not a batch's folder.", folder.string()));
  Known known;
  const fs::path whole = absolute_path(folder);
  read_all_records(folder / batch_file::records, [&](Digest key, const Label& label, Record record) {
    known.by_label[portable(label)] = known.by_key[key] =
        std::make_shared<const Earlier>(Earlier{std::move(record), key, whole});
  });
  return known;
}

Record record_of(const nlohmann::json& failure) {
  const std::string status = failure.at("status");
  if (status == "set-aside") return {.skip_reason = "it was set aside"};
  const oracle::Outcome outcome = oracle::parse_outcome(status);
  return {.state = outcome == oracle::Outcome::source_error ? Record::State::source_error : Record::State::failing,
          .outcome = outcome,
          .signature = oracle::signature_in(failure)};
}

Known read_known_failures(const fs::path& file) try {
  const nlohmann::json stored = read_json(file, batch_file::known_failures_format);
  Known known;
  for (const nlohmann::json& failure : stored.at("failures"))
    known.by_label[portable(failure.get<Label>())] = std::make_shared<const Earlier>(Earlier{record_of(failure)});
  return known;
} catch (const nlohmann::json::exception& error) {
  throw BadInput(
      fmt::format("{} is not a list of known failures ({}). Give --baseline a batch's folder, or a copy of its {}.",
                  file.string(), error.what(), batch_file::known_failures));
}

}  // namespace

void attach_baseline(Batch& batch, const fs::path& baseline) {
  if (!fs::is_directory(baseline) && !fs::is_regular_file(baseline))
    throw BadInput(
        fmt::format("--baseline names {}, which does not exist. On the first night, leave it out.", baseline.string()));
  // A stopped batch could not be resumed, since its baseline would have changed.
  if (is_within(fs::canonical(baseline), batch.folder) || fs::canonical(baseline) == batch.folder)
    throw BadInput(
        fmt::format("this batch would overwrite its baseline, {}. Name a new folder with -o.", baseline.string()));
  const Known known = fs::is_directory(baseline) ? read_batch(baseline) : read_known_failures(baseline);
  batch.has_baseline = true;
  for (Entry& entry : batch.entries) {
    if (const auto named = known.by_label.find(entry.label); named != known.by_label.end()) {
      entry.earlier = named->second;
    } else if (const auto same = known.by_key.find(entry.key()); same != known.by_key.end()) {
      entry.earlier = same->second;
    }
  }
}

}  // namespace clshrink::batch
