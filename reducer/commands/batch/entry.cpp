#include "reducer/commands/batch/entry.h"

#include <nlohmann/json.hpp>

#include "oracle/json.h"
#include "reducer/engine/builds/icd.h"
#include "reducer/engine/builds/wsl.h"
#include "reducer/support/storage/files.h"

namespace clshrink::batch {
namespace {

namespace fs = std::filesystem;
using nlohmann::json;

// In full: two commands that differ in one flag are two targets.
std::string describe(const oracle::Target& target) {
  const std::string icd = icd_of(target);
  const std::string text = target.compiler->full_name() + (icd.empty() ? "" : " in " + icd);
  return target.worker.empty() ? text : text + " through " + shell_quote(target.worker);
}

BuildSpec without_kernel(BuildSpec spec) {
  if (spec.target.kernel_name == spec.kernel.filename()) spec.target.kernel_name.clear();
  spec.kernel.clear();
  return spec;
}

// Records are stored under this digest, so it must never change for the same settings. The fields that it leaves out
// follow from the kernel and the other fields.
Digest digest_of_settings(const BuildSpec& spec) {
  json stored = spec_to_json(spec);
  stored.erase("options_string");
  stored["target"].erase("device_like");
  stored["target"].erase("extension");
  stored["target"].erase("follows_stages");
  return digest_of(to_text(stored));
}

}  // namespace

void json_fields(Is<Label> auto& value, const auto& field) { CLSHRINK_FIELDS(input, options, target); }
CLSHRINK_JSON(Label)

BuildSettings::BuildSettings(BuildSpec whole)
    : spec(without_kernel(std::move(whole))), target(describe(spec.target)), digest(digest_of_settings(spec)) {}

BuildSpec Entry::spec() const {
  BuildSpec spec = settings->spec;
  spec.kernel = kernel;
  if (spec.target.is_script() && spec.target.kernel_name.empty()) spec.target.kernel_name = spec.kernel.filename();
  return spec;
}

json spec_to_json(const BuildSpec& spec) {
  json to{{"kernel", spec.kernel.string()}, {"target", spec.target}};
  oracle::put_options(to, "options", spec.options);
  if (spec.max_memory) to["max_memory_bytes"] = spec.max_memory;
  if (spec.timeout) to["timeout_seconds"] = spec.timeout;
  return to;
}

BuildSpec spec_from_json(const json& from) {
  return {from.at("kernel").get<std::string>(), oracle::options_in(from, "options"), from.at("target"),
          from.value("max_memory_bytes", std::optional<Bytes>()),
          from.value("timeout_seconds", std::optional<Seconds>())};
}

BuildOptions anchored(BuildOptions options, const fs::path& folder) {
  return with_header_paths(std::move(options),
                           [&](const std::string& path) { return fs::absolute(folder / local_path(path)); });
}

}  // namespace clshrink::batch
