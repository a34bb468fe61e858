// The report for the vendor. docs/report.md describes its files.
#pragma once

#include <filesystem>
#include <stop_token>
#include <string>
#include <vector>

namespace clshrink {

class PassesProcess;

struct ReportSettings {
  bool anonymise = false;
};

struct WrittenReport {
  std::filesystem::path folder;
  std::string title;
  std::string tracker;            // empty if the driver is not one that we know
  std::vector<std::string> kept;  // what anonymising had to leave in
  std::vector<std::string> warnings;
};

// Beside the report's folder, not in it.
constexpr const char* name_map_file = "anonymous-names.json";

// Replaces result_folder/report. It builds nothing, unless it is to anonymise. Throws the errors of oracle/errors.h.
WrittenReport write_report(const std::filesystem::path& result_folder, const ReportSettings& settings,
                           PassesProcess& passes, const std::stop_token& stop = {});

}  // namespace clshrink
