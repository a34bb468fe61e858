#include "reducer/batch/record.h"

#include <fcntl.h>
#include <fmt/format.h>

#include <algorithm>
#include <fstream>
#include <nlohmann/json.hpp>

#include "oracle/base/errors.h"
#include "oracle/json.h"

namespace clshrink::batch {

namespace fs = std::filesystem;
using nlohmann::json;

namespace {

constexpr int record_format = 1;
constexpr std::array state_names{"unchecked", "builds", "source-error", "failing", "reduced"};

void each_plain_field(auto& record, const auto& field) {
  field("needs_all_memory", record.needs_all_memory);
  field("message", record.message);
  field("headers", record.headers);
  field("stamp", record.stamp);
  field("bytes", record.bytes);
  field("cost", record.cost);
  field("tokens", record.tokens);
  field("met_others", record.met_others);
  field("own_faults", record.own_faults);
  field("trouble", record.skip_reason);
  field("outage", record.outage);
  field("began_healthy", record.began_healthy);
}

Digest add_file(const fs::path& file, Digest digest) {
  std::error_code ignored;
  if (!fs::is_regular_file(file, ignored)) return digest;
  std::ifstream stream(file, std::ios::binary);
  std::array<char, 1 << 14> block{};
  while (stream.read(block.data(), block.size()).gcount() > 0)
    digest = digest_of({block.data(), static_cast<std::size_t>(stream.gcount())}, digest);
  return digest;
}

}  // namespace

void to_json(json& to, const Record& record) {
  to = {{"state", state_names.at(static_cast<std::size_t>(record.state))},
        {"outcome", to_string(record.outcome)},
        {"seconds", record.spent.count()}};
  each_plain_field(record, [&](const char* name, const auto& value) { to[name] = value; });
  oracle::put_signature(to, record.signature);
}

void from_json(const json& from, Record& record) {
  const auto* state = std::ranges::find(state_names, from.at("state").get<std::string>());
  if (state != state_names.end()) record.state = static_cast<Record::State>(state - state_names.begin());
  record.outcome = oracle::parse_outcome(from.value("outcome", "builds"));
  record.signature = oracle::signature_in(from);
  record.spent = Seconds(from.value("seconds", 0.0));
  each_plain_field(record, [&](const char* name, auto& value) {
    if (from.contains(name)) from[name].get_to(value);
  });
}

Digest stamp_of(const Entry& entry, const std::vector<std::string>& headers) {
  Digest stamp = add_file(entry.kernel, 0);
  for (const std::string& header : headers) stamp = add_file(header, stamp);
  const auto* script = std::get_if<oracle::Script>(&entry.settings->spec.target.compiler);
  return script != nullptr ? add_file(script->file, stamp) : stamp;
}

fs::path result_folder_of(const Entry& entry, const Record& record) {
  // Plain, so that it can stand in a link or a command as it is.
  std::string stem = fs::path(entry.kernel).stem().string().substr(0, 40);
  std::ranges::replace_if(stem, [](unsigned char letter) { return letter > 127 || std::isalnum(letter) == 0; }, '_');
  return fmt::format("results/{}-{:012x}", stem, digest_of(std::to_string(record.stamp), entry.key()) >> 16);
}

RecordLog::RecordLog(const fs::path& file) : file_(file, O_WRONLY | O_CREAT | O_APPEND) {
  // A kill may have cut the last line short.
  if (!fs::is_empty(file)) file_.write("\n");
}

void RecordLog::add(const Entry& entry, const Record& record) const {
  json line = record;
  line.update({{"format", record_format}, {"key", entry.key()}, {"input", entry.name}});
  file_.write(to_text(line) + '\n');
}

void read_records(const fs::path& file, std::size_t& offset, const TakeRecord& take) {
  std::ifstream stream(file, std::ios::binary);
  stream.seekg(static_cast<std::streamoff>(offset));
  for (std::string line; std::getline(stream, line) && !stream.eof();) {
    offset += line.size() + 1;
    try {
      const json from = json::parse(line);
      if (from.at("format") > record_format)
        throw BadInput(fmt::format("{} is from a newer clshrink. Upgrade to go on with it.", file.string()));
      take(from.at("key"), from.get<Record>());
    } catch (const json::exception&) {
      // Its work is done again.
    }
  }
}

std::string next_name_in(const fs::path& folder) {
  fs::create_directories(folder);
  long last = 0;
  for (const fs::path& file : fs::directory_iterator(folder)) last = std::max(last, std::atol(file.filename().c_str()));
  return fmt::format("{:06}", last + 1);
}

}  // namespace clshrink::batch
