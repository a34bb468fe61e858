#include "reducer/batch/inputs/gather.h"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <unordered_map>

#include <boost/algorithm/string/predicate.hpp>
#include "oracle/base/errors.h"
#include "oracle/capture_layer/protocol.h"
#include "oracle/json.h"
#include "reducer/batch/inputs/manifest.h"
#include "reducer/capture/captured_build.h"
#include "reducer/result/result.h"
#include "reducer/storage/migrations.h"

namespace clshrink::batch {
namespace {

namespace fs = std::filesystem;

bool has(const fs::path& folder, const char* file) {
  std::error_code ignored;
  return fs::exists(folder / file, ignored);
}

// In any letter case, as on Windows.
bool has_extension(const fs::path& file, const char* extension) {
  return boost::iequals(file.extension().string(), extension);
}

// Hidden folders and our own output hold copies, and no new kernels.
bool is_searched(const fs::directory_entry& child) {
  const fs::path& path = child.path();
  std::error_code ignored;
  if (path.filename().string().starts_with('.')) return false;
  if (!child.is_directory(ignored)) return has_extension(path, ".cl") || has_extension(path, ".clcpp");
  return !child.is_symlink(ignored) && !has(path, batch_file::lock) && !is_result_folder(path) &&
         !has(path, "fixes.json");
}

fs::path shortest_spelling(const fs::path& path) {
  return absolute_path(path.lexically_normal()) == absolute_path(path) ? path.lexically_normal() : path;
}

class Gatherer {
 public:
  Gatherer(const GivenSettings& given, Batch& batch) : given_(given), batch_(batch) {}

  void add_argument(const fs::path& path) {
    or_set_aside(path, [&] {
      if (has(path, batch_file::lock)) return add_earlier_batch(path);
      if (!has_extension(path, ".json") || fs::is_directory(path)) return add_path(path, {});
      for (const ManifestItem& item : read_manifest(path)) {
        if (!item.mistake.empty()) set_aside(item.name, item.mistake);
        if (item.mistake.empty()) add_path(shortest_spelling(item.changes.kernel), item);
      }
    });
  }

 private:
  void add_path(const fs::path& path, const ManifestItem& item) {
    or_set_aside(path, [&] {
      if (is_captured_build(path) || !fs::is_directory(path)) {
        for (const BuildSpec& given : given_.specs_for(path)) add_kernel(path, given, item);
        return;
      }
      std::vector<std::string> children;
      for (const fs::directory_entry& child : fs::directory_iterator(path))
        if (is_searched(child)) children.push_back(child.path());
      std::ranges::sort(children);
      for (const std::string& child : children) add_path(child, item);
    });
  }

  void add_kernel(const fs::path& path, const BuildSpec& given, const ManifestItem& item) {
    const BuildSpec spec = overlay(given, item.changes, item.changes_compiler);
    if (!fs::exists(spec.kernel)) throw BadInput(fmt::format("{} does not exist.", path.string()));
    // A manifest may name one file many times.
    const std::string detail = spec.target.check && is_captured_build(path)
                                   ? spec.target.check->launch_file.parent_path().filename().string()
                                   : item.name;
    const std::size_t index = add(path.string() + (detail.empty() ? "" : " (" + detail + ")"), spec);
    if (std::string advice = captured_failure_advice(path, spec); !advice.empty())
      (read_captured_build(path).is_launch_mistake ? batch_.launch_mistakes : batch_.remarks)[index] =
          std::move(advice);
  }

  // A new driver may build the reduced kernel and still fail on the input, so both are rechecked.
  void add_earlier_batch(const fs::path& folder) {
    nlohmann::json summary = read_json(folder / batch_file::summary, batch_file::summary_format);
    migrate_batch_summary(summary);
    for (const nlohmann::json& finding : summary.at("findings")) {
      const BuildSpec before = spec_from_json(finding.at("job"));
      const BuildSpec given = given_.specs_for(before.kernel).front();
      BuildSpec spec = overlay(before, given, given_.names_a_target);
      spec.target.sandbox = given.target.sandbox;
      EarlierFinding earlier{finding.at("input"), oracle::signature_in(finding)};
      if (finding.contains("kernel")) {
        spec.options = without_headers(spec.options);
        spec.kernel = folder / finding["kernel"].get<std::string>();
        if (spec.target.check)
          spec.target.check->launch_file =
              absolute_path(spec.kernel.parent_path() / result_file::launch / oracle::capture::launch_file);
        earlier.entries.push_back(add(earlier.name + " (as reduced before)", spec));
        spec.kernel = spec.kernel.parent_path() / result_file::whole_input;
      }
      earlier.entries.push_back(add(earlier.name, spec));
      batch_.earlier.push_back(std::move(earlier));
    }
  }

  std::size_t add(std::string name, BuildSpec spec) {
    spec.options = anchored(std::move(spec.options), fs::current_path());
    const auto settings = std::make_shared<const BuildSettings>(spec);
    Entry entry{std::move(name), absolute_path(spec.kernel),
                settings_.try_emplace(to_text(spec_to_json(settings->spec)), settings).first->second};
    const auto [known, is_new] = indices_.try_emplace(entry.key(), batch_.entries.size());
    if (is_new) {
      batch_.entries.push_back(std::move(entry));
      batch_.records.emplace_back();
    }
    return known->second;
  }

  void set_aside(const std::string& name, const std::string& reason) {
    const std::size_t index = add(name, {.kernel = name.empty() ? "." : name});
    batch_.records[index].skip_reason = reason;
  }

  void or_set_aside(const fs::path& path, const std::function<void()>& add) {
    try {
      add();
    } catch (const fs::filesystem_error& error) {
      set_aside(path, fmt::format("cannot read {}: {}.", path.string(), error.code().message()));
    } catch (const std::exception& error) {
      set_aside(path, error.what());
    }
  }

  const GivenSettings& given_;
  Batch& batch_;
  std::unordered_map<std::string, std::shared_ptr<const BuildSettings>> settings_;
  std::unordered_map<Digest, std::size_t> indices_;
};

}  // namespace

Batch gather(const std::vector<std::string>& paths, const GivenSettings& given, const fs::path& folder) {
  Batch batch{fs::weakly_canonical(fs::absolute(folder))};
  Gatherer gatherer(given, batch);
  for (const std::string& path : paths) {
    std::error_code ignored;
    if (fs::equivalent(path, folder, ignored))
      throw BadInput(fmt::format("{} is both an input and the output. Name a new folder with -o.", path));
    gatherer.add_argument(path);
  }
  if (batch.entries.empty()) {
    throw BadInput(fmt::format("there is nothing to check in {}: no .cl file, captured build or earlier finding.",
                               shell_quote(paths)));
  }
  if (std::ranges::none_of(batch.records, &Record::needs_work)) throw BadInput(batch.records.front().skip_reason);
  return batch;
}

}  // namespace clshrink::batch
