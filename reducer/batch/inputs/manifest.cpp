#include "reducer/batch/inputs/manifest.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "oracle/base/errors.h"
#include "reducer/storage/files.h"

namespace clshrink::batch {
namespace {

namespace fs = std::filesystem;
using nlohmann::json;

constexpr int manifest_format = 1;

void set(ManifestItem& item, const std::string& key, const std::string& text, const fs::path& folder) {
  BuildSpec& spec = item.changes;
  std::map<std::string, std::function<void()>> setters{
      {"kernel", [&] { spec.kernel = folder / text; }},
      {"options", [&] { spec.options = anchored(parse_typed_options(text), folder); }},
      {"match", [&] { spec.target.match = text; }},
      {"worker", [&] { spec.target.worker = split_words(text); }},
      {"max_memory", [&] { spec.max_memory = parse_bytes(text); }},
      {"timeout", [&] { spec.timeout = parse_seconds(text); }},
  };
  for (const oracle::CompilerKind& kind : oracle::compiler_kinds()) {
    setters[kind.name] = [&] {
      if (std::exchange(item.changes_compiler, true))
        throw BadInput(fmt::format("it names two compilers. Remove \"{}\".", key));
      spec.target.compiler = kind.parse(text, fs::absolute(folder / ""));
    };
  }
  if (const auto setter = setters.find(key); setter != setters.end()) return setter->second();
  std::string known;
  for (const auto& [name, setter] : setters) known += ' ' + name;
  throw BadInput(fmt::format("\"{}\" is not a key of a manifest. The keys are:{}.", key, known));
}

ManifestItem read_item(const json& from, const fs::path& file, std::size_t number) {
  ManifestItem item{fmt::format("item {} of {}", number, file.string())};
  try {
    if (!from.is_object() || !from.contains("kernel")) throw BadInput(R"(write it as {"kernel": "FILE", ...}.)");
    for (const auto& [key, value] : from.items()) {
      if (!value.is_string()) throw BadInput(fmt::format("\"{}\" takes a string, as on the command line.", key));
      set(item, key, value, file.has_parent_path() ? file.parent_path() : ".");
    }
  } catch (const BadInput& error) {
    item.mistake = error.what();
  }
  return item;
}

}  // namespace

std::vector<ManifestItem> read_manifest(const fs::path& file) {
  constexpr std::uintmax_t max_bytes = 64 << 20;
  if (!fs::is_regular_file(file) || fs::file_size(file) > max_bytes)
    throw BadInput(fmt::format("{} is not a manifest. A manifest is a JSON file of up to 64 MB.", file.string()));
  json from;
  try {
    from = json::parse(read_file(file), nullptr, true, true);
  } catch (const json::exception& error) {
    throw BadInput(fmt::format("{} is not JSON: {}", file.string(), error.what()));
  }
  if (!from.is_object() || !from["kernels"].is_array()) {
    throw BadInput(fmt::format(
        R"({} is not a manifest. Write it as {{"format": 1, "kernels": [{{"kernel": "a.cl"}}]}}.)", file.string()));
  }
  if (from.contains("format") && from["format"] != manifest_format)
    throw BadInput(
        fmt::format("{} has another format than {}. Upgrade clshrink to read it.", file.string(), manifest_format));
  std::vector<ManifestItem> items;
  for (const json& item : from["kernels"]) items.push_back(read_item(item, file, items.size() + 1));
  return items;
}

}  // namespace clshrink::batch
