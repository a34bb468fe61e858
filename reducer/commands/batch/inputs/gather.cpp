#include "reducer/commands/batch/inputs/gather.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>
#include <deque>
#include <nlohmann/json.hpp>
#include <unordered_map>

#include <boost/algorithm/string.hpp>
#include "oracle/base/errors.h"
#include "oracle/base/text.h"
#include "oracle/capture_layer/protocol.h"
#include "oracle/json.h"
#include "oracle/worker/protocol/message.h"
#include "reducer/commands/batch/inputs/manifest.h"
#include "reducer/commands/capture/captured_build.h"
#include "reducer/engine/builds/toolkit_command.h"
#include "reducer/engine/builds/wsl.h"
#include "reducer/engine/result/result.h"
#include "reducer/support/storage/migrations.h"

namespace clshrink::batch {
namespace {

namespace fs = std::filesystem;

// In any letter case, as on Windows.
std::string extension_of(const fs::path& file) { return boost::to_lower_copy(file.extension().string()); }

// A folder may hold kernels of several languages. hipcc also takes CUDA's files.
bool is_for(const oracle::Target& target, const fs::path& kernel) {
  return passes::language_for(extension_of(kernel)).is_for_drivers ==
         (language_named_by(target.compiler->words_for_parser()) == nullptr);
}

// Hidden folders and our own output hold copies, and no new kernels.
bool is_searched(const fs::directory_entry& child) {
  const fs::path& path = child.path();
  std::error_code ignored;
  if (path.filename().string().starts_with('.')) return false;
  if (!child.is_directory(ignored))
    return std::ranges::count(passes::language_for(extension_of(path)).extensions, extension_of(path)) > 0;
  return !child.is_symlink(ignored) && !is_batch_folder(path) && !is_result_folder(path) &&
         !fs::exists(path / "fixes.json", ignored);
}

fs::path shortest_spelling(const fs::path& path) {
  return absolute_path(path.lexically_normal()) == absolute_path(path) ? path.lexically_normal() : path;
}

// As the user would write it. A path within `folder` starts there, so that it is the same in another checkout.
std::string label_of(std::string target, const fs::path& folder) {
  for (const std::string word : {"{}", "{options}"}) target = worker::replace_all(target, shell_quote({word}), word);
  const std::string prefix = absolute_path(folder / "");
  if (target.starts_with(prefix)) target.erase(0, prefix.size());
  return worker::replace_all(target, " in " + prefix, " in ");
}

std::string name_with_details(const Label& label) {
  return fmt::format("{} ({}{}{})", label.input, label.options, label.options.empty() ? "" : ", ", label.target);
}

class Gatherer {
 public:
  Gatherer(const GivenSettings& given, Batch& batch) : given_(given), batch_(batch) {}

  void add_argument(const fs::path& path) {
    or_set_aside(path, [&] {
      if (is_batch_folder(path)) return add_earlier_batch(path);
      if (extension_of(path) != ".json" || fs::is_directory(path)) return find_kernels(path, path, command_line_);
      for (ManifestItem& read : read_manifest(path)) {
        const ManifestItem& item = items_.emplace_back(std::move(read));
        if (!item.mistake.empty()) {
          set_aside(item.name, item.mistake);
          continue;
        }
        for (const fs::path kernel : item.matrix.kernels())
          find_kernels(shortest_spelling(item.folder / local_path(kernel)), kernel.lexically_normal(), item);
      }
    });
  }

  // After all arguments, so that a matrix that is too large is refused before any of it is made.
  void add_combinations() {
    constexpr double max_combinations = 100'000;
    double combinations = 0;
    for (const Found& found : found_) combinations += found.item->matrix.size() * static_cast<double>(given_.drivers);
    if (combinations > max_combinations && combinations > static_cast<double>(found_.size())) {
      throw BadInput(
          fmt::format("the matrix has {:.0f} combinations, and a batch takes at most {:.0f}. Shorten its "
                      "lists, or split it into several batches.",
                      combinations, max_combinations));
    }
    for (const Found& found : found_) or_set_aside(found.spelling, [&] { add_kernel(found); });
  }

 private:
  struct Found {
    fs::path path, spelling;  // the second as the manifest or the command line would have it
    const ManifestItem* item;
    bool is_named = true;  // and not only found in a folder
  };

  void find_kernels(const fs::path& path, const fs::path& spelling, const ManifestItem& item, bool is_named = true) {
    or_set_aside(spelling, [&] {
      if (is_captured_build(path) || !fs::is_directory(path))
        return found_.push_back({path, spelling, &item, is_named || fs::is_directory(path)});
      std::vector<std::string> children;
      for (const fs::directory_entry& child : fs::directory_iterator(path))
        if (is_searched(child)) children.push_back(child.path().filename());
      std::ranges::sort(children);
      for (const std::string& child : children) find_kernels(path / child, spelling / child, item, false);
    });
  }

  void add_kernel(const Found& found) {
    const std::vector<BuildSpec> specs = given_.specs_for(found.path);
    if (!fs::exists(specs.front().kernel)) throw BadInput(fmt::format("{} does not exist.", found.path.string()));
    found.item->matrix.for_each(found.spelling.lexically_normal(), [&](const Settings& settings) {
      std::string name = found.spelling;
      for (const Setting& setting : settings) name += ' ' + setting.value;
      or_set_aside(name, [&] {
        const Variant variant = variant_of(settings, found.item->folder);
        for (const BuildSpec& given : specs) add_combination(found, given, variant);
      });
    });
  }

  void add_combination(const Found& found, const BuildSpec& given, const Variant& variant) {
    BuildSpec spec = overlay(given, variant.changes, variant.changes_compiler);
    if (!found.is_named && !is_for(spec.target, found.path)) return;
    move_to_windows_if_meant(spec.target);
    const bool is_from_manifest = found.item != &command_line_;
    const std::string launch = spec.target.check && is_captured_build(found.path)
                                   ? " (" + spec.target.check->launch_file.parent_path().filename().string() + ")"
                                   : "";
    const std::size_t index = add(is_from_manifest || given_.drivers > 1 ? "" : found.spelling.string() + launch, spec,
                                  {found.spelling.lexically_normal().string() + launch,
                                   std::string(trim(to_string(given.options + variant.options)))},
                                  found.item->folder);
    if (std::string advice = captured_failure_advice(found.path, spec); !advice.empty())
      (read_captured_build(found.path).is_launch_mistake ? batch_.launch_mistakes : batch_.remarks)[index] =
          std::move(advice);
  }

  // A new driver may build the reduced kernel and still fail on the input, so both are rechecked.
  void add_earlier_batch(const fs::path& folder) {
    nlohmann::json summary = read_json(folder / batch_file::summary, batch_file::summary_format);
    migrate_batch_summary(summary);
    for (const nlohmann::json& finding : summary.at("findings")) {
      const BuildSpec before = spec_from_json(finding.at("job"));
      for (const BuildSpec& given : given_.specs_for(before.kernel)) {
        BuildSpec spec = overlay(before, given, given_.names_a_target);
        spec.target.sandbox = given.target.sandbox;
        add_recheck(folder, finding, spec);
      }
    }
  }

  void add_recheck(const fs::path& folder, const nlohmann::json& finding, BuildSpec spec) {
    EarlierFinding earlier{finding.at("input"), oracle::signature_in(finding)};
    const auto add_as = [&](const std::string& name) {
      earlier.entries.push_back(add(given_.drivers > 1 ? "" : name, spec, {name}));
    };
    if (finding.contains("kernel")) {
      spec.options = without_headers(spec.options);
      spec.kernel = folder / finding["kernel"].get<std::string>();
      if (spec.target.check)
        spec.target.check->launch_file =
            absolute_path(spec.kernel.parent_path() / result_file::launch / oracle::capture::launch_file);
      add_as(earlier.name + " (as reduced before)");
      spec.kernel = spec.kernel.parent_path() / result_file::whole_input;
    }
    add_as(earlier.name);
    batch_.earlier.push_back(std::move(earlier));
  }

  // With no name, the whole label is the name. The label's target is filled in here.
  std::size_t add(const std::string& name, BuildSpec spec, Label label, const fs::path& folder = ".") {
    spec.options = anchored(std::move(spec.options), fs::current_path());
    const auto settings = std::make_shared<const BuildSettings>(spec);
    Entry entry{name, absolute_path(spec.kernel),
                settings_.try_emplace(to_text(spec_to_json(settings->spec)), settings).first->second};
    const auto [known, is_new] = indices_.try_emplace(entry.key(), batch_.entries.size());
    if (!is_new) return known->second;

    label.target = label_of(settings->target, folder);
    label = portable(std::move(label));
    // Entries may also differ in what the label leaves out, such as a limit.
    if (const int count = ++labels_[label]; count > 1) label.input += fmt::format(" #{}", count);
    if (name.empty()) entry.name = name_with_details(label);
    entry.row = rows_.try_emplace({label.input, label.options}, rows_.size()).first->second;
    entry.label = std::move(label);
    batch_.rows.resize(rows_.size());
    batch_.rows[entry.row].push_back(known->second);
    batch_.entries.push_back(std::move(entry));
    batch_.records.emplace_back();
    return known->second;
  }

  void set_aside(const std::string& name, const std::string& reason) {
    const std::string path = name.empty() ? "." : name;
    const std::size_t index = add(path, {.kernel = path}, {path});
    batch_.entries[index].label.target.clear();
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
  const ManifestItem command_line_{.folder = "."};
  std::deque<ManifestItem> items_;
  std::vector<Found> found_;
  std::map<Label, int> labels_;
  std::map<std::pair<std::string, std::string>, std::size_t> rows_;
  std::unordered_map<std::string, std::shared_ptr<const BuildSettings>> settings_;
  std::unordered_map<Digest, std::size_t> indices_;
};

}  // namespace

Label portable(Label label) {
  static const std::string here = RE2::QuoteMeta(fs::current_path().string()),
                           start = R"(((?:^|[\s='",@])(?:-[A-Za-z]+)?))";
  static const RE2 within(start + here + "/", RE2::Latin1), whole(start + here + R"(($|[\s'",]))", RE2::Latin1);
  for (std::string* text : {&label.options, &label.target}) {
    RE2::GlobalReplace(text, whole, R"(\1.\2)");
    RE2::GlobalReplace(text, within, R"(\1)");
  }
  return label;
}

Batch gather(const std::vector<std::string>& paths, const GivenSettings& given, const fs::path& folder) {
  Batch batch{fs::weakly_canonical(fs::absolute(folder))};
  Gatherer gatherer(given, batch);
  for (const std::string& path : paths) {
    std::error_code ignored;
    if (fs::equivalent(path, folder, ignored))
      throw BadInput(fmt::format("{} is both an input and the output. Name a new folder with -o.", path));
    gatherer.add_argument(path);
  }
  gatherer.add_combinations();
  if (batch.entries.empty()) {
    throw BadInput(fmt::format("there is nothing to check in {}: no .cl file, captured build or earlier finding.",
                               shell_quote(paths)));
  }
  if (std::ranges::none_of(batch.records, &Record::needs_work)) throw BadInput(batch.records.front().skip_reason);
  return batch;
}

}  // namespace clshrink::batch
