#include "reducer/commands/batch/record.h"

#include <fcntl.h>
#include <fmt/format.h>

#include <algorithm>
#include <fstream>
#include <nlohmann/json.hpp>
#include <set>

#include "oracle/base/errors.h"
#include "oracle/json.h"
#include "reducer/support/storage/migrations.h"

namespace clshrink::batch {

namespace fs = std::filesystem;
using nlohmann::json;

NLOHMANN_JSON_SERIALIZE_ENUM(Record::State, {{Record::State::unchecked, "unchecked"},
                                             {Record::State::builds, "builds"},
                                             {Record::State::source_error, "source-error"},
                                             {Record::State::failing, "failing"},
                                             {Record::State::reduced, "reduced"}})

void json_fields(Is<Record> auto& value, const auto& field) {
  CLSHRINK_FIELDS(state, needs_all_memory, message, headers, stamp, compiler_fingerprint, build_digest, used_files,
                  lookups, bytes, cost, empty_cost, tokens, met_others, own_faults, outage, began_healthy, is_known);
  field("seconds", value.spent);
  field("same_programs", value.has_same_programs);
  field("compiler", value.compiler.name);
  field("compiler_version", value.compiler.version);
  field("trouble", value.skip_reason);
}

namespace {

constexpr int record_format = 1;

Digest add_file(const fs::path& file, Digest digest) {
  std::error_code ignored;
  if (!fs::is_regular_file(file, ignored)) return digest;
  std::ifstream stream(file, std::ios::binary);
  std::array<char, 1 << 14> block{};
  while (stream.read(block.data(), block.size()).gcount() > 0)
    digest = digest_of({block.data(), static_cast<std::size_t>(stream.gcount())}, digest);
  return digest;
}

fs::path result_folder_for(const fs::path& kernel, Digest key, Digest stamp) {
  // Plain, so that it can stand in a link or a command as it is.
  std::string stem = kernel.stem().string().substr(0, 40);
  std::ranges::replace_if(stem, [](unsigned char letter) { return letter > 127 || std::isalnum(letter) == 0; }, '_');
  return fmt::format("results/{}-{:012x}", stem, digest_of(std::to_string(stamp), key) >> 16);
}

}  // namespace

std::string Record::status() const {
  if (!skip_reason.empty()) return "set-aside";
  return state == State::unchecked ? "unchecked" : std::string(to_string(outcome));
}

void to_json(json& to, const Record& record) {
  to = {{"outcome", to_string(record.outcome)}};
  put_fields(to, record);
  oracle::put_signature(to, record.signature);
}

void from_json(const json& from, Record& record) {
  record.outcome = oracle::parse_outcome(from.value("outcome", "builds"));
  record.signature = oracle::signature_in(from);
  get_fields(from, record);
}

Digest stamp_of(const Entry& entry, const std::vector<std::string>& headers) {
  Digest stamp = add_file(entry.kernel, 0);
  for (const std::string& header : headers) stamp = add_file(header, stamp);
  return add_file(entry.settings->spec.target.compiler->script(), stamp);
}

fs::path result_folder_of(const Entry& entry, const Record& record) {
  return result_folder_for(entry.kernel, entry.key(), record.stamp);
}

fs::path earlier_result_folder_of(const Entry& entry) {
  const auto& [record, key, batch_folder] = *entry.earlier;
  return batch_folder / result_folder_for(entry.kernel, key, record.stamp);
}

RecordLog::RecordLog(const fs::path& file) : file_(file, O_WRONLY | O_CREAT | O_APPEND) {
  // A kill may have cut the last line short.
  if (!fs::is_empty(file)) file_.write("\n");
}

void RecordLog::add(const Entry& entry, const Record& record) const {
  json line = record;
  line.update({{"format", record_format}, {"key", entry.key()}, {"input", entry.name}, {"label", entry.label}});
  file_.write(to_text(line) + '\n');
}

void read_records(const fs::path& file, std::size_t& offset, const TakeRecord& take) {
  std::ifstream stream(file, std::ios::binary);
  stream.seekg(static_cast<std::streamoff>(offset));
  for (std::string line; std::getline(stream, line) && !stream.eof();) {
    offset += line.size() + 1;
    try {
      json from = from_text(line);
      if (from.at("format") > record_format)
        throw BadInput(
            fmt::format("{} is from a newer clshrink. Upgrade clshrink to resume this batch.", file.string()));
      migrate_batch_record(from);
      take(from.at("key"), from.value("label", Label()), from.get<Record>());
    } catch (const json::exception&) {
      // Its work is done again.
    }
  }
}

void read_all_records(const fs::path& records_folder, const TakeRecord& take) {
  for (const fs::path& file : std::set<fs::path>(fs::directory_iterator(records_folder), {})) {
    std::size_t offset = 0;
    read_records(file, offset, take);
  }
}

std::string next_name_in(const fs::path& folder) {
  fs::create_directories(folder);
  long last = 0;
  for (const fs::path& file : fs::directory_iterator(folder)) last = std::max(last, std::atol(file.filename().c_str()));
  return fmt::format("{:06}", last + 1);
}

}  // namespace clshrink::batch
