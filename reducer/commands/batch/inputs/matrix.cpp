#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "oracle/base/errors.h"
#include "oracle/compiler.h"
#include "reducer/commands/batch/inputs/manifest.h"

namespace clshrink::batch {
namespace {

using nlohmann::json;

json values_of(const std::string& key, const json& value) {
  if (value.is_array() && value.empty()) throw BadInput(fmt::format("the list of \"{}\" is empty.", key));
  return value.is_array() ? value : json::array({value});
}

Settings definitions_of(const std::string& name, const json& values) {
  static const RE2 identifier(R"([A-Za-z_]\w*)");
  if (!RE2::FullMatch(name, identifier)) throw BadInput(fmt::format("\"{}\" is not the name of a macro.", name));
  Settings list;
  for (const json& value : values_of(name, values)) {
    if (value.is_structured()) throw BadInput(fmt::format("a value of \"{}\" is a string, a number or null.", name));
    const std::string text = value.is_string() ? value.get<std::string>() : value.dump();
    list.push_back({"defines." + name, value.is_null() ? "" : fmt::format("-D{}={}", name, text)});
  }
  return list;
}

// A list for each key. The macros come last, as they do among the options.
std::vector<Settings> lists_in(const json& object) {
  std::vector<Settings> lists;
  for (const auto& [key, values] : object.items()) {
    if (key == "defines" || key == "exclude") continue;
    lists.emplace_back();
    for (const json& value : values_of(key, values)) {
      if (!value.is_string())
        throw BadInput(fmt::format("\"{}\" takes a string, as on the command line, or a list of strings.", key));
      lists.back().push_back({key, value.get<std::string>()});
    }
  }
  const json defines = object.value("defines", json::object());
  if (!defines.is_object()) throw BadInput(R"(write "defines" as {"TILE": [8, 16]}.)");
  for (const auto& [name, values] : defines.items()) lists.push_back(definitions_of(name, values));
  return lists;
}

bool is_about_the_target(const std::string& key) {
  return key == "icd" || std::ranges::count(oracle::compiler_kinds(), key, &oracle::CompilerKind::name) > 0;
}

// Whether `path` is the kernel, or a folder above it.
bool covers(const std::filesystem::path& path, const std::filesystem::path& kernel) {
  const std::filesystem::path relative = kernel.lexically_relative(path.lexically_normal());
  return !relative.empty() && *relative.begin() != "..";
}

}  // namespace

Matrix::Matrix(const json& item) {
  if (!item.is_object() || !item.contains("kernel"))
    throw BadInput(R"(write each item of the manifest's "kernels" as {"kernel": "FILE", ...}.)");
  const std::vector<Settings> lists = lists_in(item);
  for (const Settings& list : lists) {
    if (list.front().key == "kernel") {
      std::ranges::transform(list, std::back_inserter(kernels_), &Setting::value);
    } else if (!is_about_the_target(list.front().key)) {
      axes_.emplace_back();
      for (const Setting& setting : list) axes_.back().push_back({setting});
    }
  }
  add_targets(lists);
  const json exclusions = item.value("exclude", json::array());
  for (const json& exclusion : exclusions.is_array() ? exclusions : json::array({exclusions})) add_exclusion(exclusion);
}

// All compilers are one axis, on which each device stands once for each "icd".
void Matrix::add_targets(const std::vector<Settings>& lists) {
  std::vector<Settings> devices, targets;
  Settings icds;
  for (const Settings& list : lists) {
    for (const Setting& setting : list) {
      if (setting.key == "icd") {
        icds.push_back(setting);
      } else if (is_about_the_target(setting.key)) {
        (setting.key == "device" ? devices : targets).push_back({setting});
      }
    }
  }
  if (devices.empty() && !icds.empty()) devices.push_back({{"device", ""}});
  for (const Settings& device : devices) {
    if (icds.empty()) targets.push_back(device);
    for (const Setting& icd : icds) targets.push_back({device.front(), icd});
  }
  if (!targets.empty()) axes_.push_back(std::move(targets));
}

void Matrix::add_exclusion(const json& exclusion) {
  if (!exclusion.is_object() || exclusion.empty())
    throw BadInput(R"(write "exclude" as [{"ocloc": "skl", "defines": {"T": "double"}}].)");
  const Settings known = all_settings();
  for (const Settings& list : exclusions_.emplace_back(lists_in(exclusion))) {
    for (const Setting& setting : list) {
      if (setting.key != "kernel" && std::ranges::count(known, setting) == 0)
        throw BadInput(
            fmt::format("\"exclude\" names {} \"{}\", which the item does not have.", setting.key, setting.value));
    }
  }
}

Settings Matrix::all_settings() const {
  Settings all;
  for (const auto& axis : axes_)
    for (const Settings& settings : axis) all.insert(all.end(), settings.begin(), settings.end());
  return all;
}

double Matrix::size() const {
  double size = 1;
  for (const auto& axis : axes_) size *= static_cast<double>(axis.size());
  return size;
}

bool Matrix::is_excluded(const std::string& kernel, const Settings& combination) const {
  const auto is_met = [&](const Setting& setting) {
    return setting.key == "kernel" ? covers(setting.value, kernel) : std::ranges::count(combination, setting) > 0;
  };
  return std::ranges::any_of(exclusions_, [&](const std::vector<Settings>& lists) {
    return std::ranges::all_of(lists, [&](const Settings& list) { return std::ranges::any_of(list, is_met); });
  });
}

void Matrix::for_each(const std::string& kernel, const std::function<void(const Settings&)>& take) const {
  const auto count = static_cast<std::size_t>(size());
  for (std::size_t number = 0; number < count; ++number) {
    Settings combination;
    std::size_t stride = count;
    for (const auto& axis : axes_) {
      stride /= axis.size();
      std::ranges::copy(axis[number / stride % axis.size()], std::back_inserter(combination));
    }
    if (!is_excluded(kernel, combination)) take(combination);
  }
}

}  // namespace clshrink::batch
