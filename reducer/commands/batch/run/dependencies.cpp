#include "reducer/commands/batch/run/dependencies.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>
#include <random>

#include "reducer/commands/batch/batch.h"

namespace clshrink::batch {
namespace {

namespace fs = std::filesystem;

constexpr int list_format = 1;

fs::path list_file(const fs::path& batch_folder, Digest digest) {
  return batch_folder / batch_file::dependencies / fmt::format("{:016x}.json", digest);
}

// Several slots or tasks may write one list at the same moment, so each writes under a name of its own first.
void write_list(const fs::path& file, std::string_view bytes) {
  const fs::path own = fs::path(file) += fmt::format(".{:x}", std::random_device()());
  write_file(own, bytes);
  fs::rename(own, file);
}

// A list that is lost or damaged costs only a build.
template <class List>
std::optional<List> read_list(const fs::path& batch_folder, Digest digest) try {
  const nlohmann::json list = read_json(list_file(batch_folder, digest), list_format).value("files", nlohmann::json());
  return digest_of(to_text(list)) == digest ? std::optional(list.get<List>()) : std::nullopt;
} catch (const BadInput&) {
  return std::nullopt;
}

}  // namespace

Digest store_list(const fs::path& batch_folder, const nlohmann::json& list) {
  if (list.empty()) return 0;
  const Digest digest = digest_of(to_text(list));
  if (!fs::exists(list_file(batch_folder, digest)))
    write_list(list_file(batch_folder, digest), to_text({{"format", list_format}, {"files", list}}) + '\n');
  return digest;
}

void copy_lists(const Record& record, const fs::path& from, const fs::path& to) {
  for (const Digest digest : {record.used_files, record.lookups}) {
    if (!fs::exists(list_file(to, digest)) && fs::exists(list_file(from, digest)))
      write_list(list_file(to, digest), read_file(list_file(from, digest)));
  }
}

std::optional<oracle::UsedFiles> changed_files(const Record& record, const fs::path& batch_folder, Runner& runner,
                                               const std::stop_token& stop) {
  const auto files = read_list<oracle::UsedFiles>(batch_folder, record.used_files);
  return files ? std::optional(runner.changed_among(*files, stop)) : std::nullopt;
}

bool has_same_text(const Entry& entry, const Record& record, const fs::path& batch_folder, ParserClient& passes,
                   const std::stop_token& stop) {
  if (record.stamp != stamp_of(entry, record.headers)) return false;
  if (record.lookups == 0) return true;
  const auto lookups = read_list<passes::Lookups>(batch_folder, record.lookups);
  return lookups &&
         passes.ask(passes::RepeatLookups{*lookups, entry.settings->spec.target.extension}, stop).value_or(false);
}

}  // namespace clshrink::batch
