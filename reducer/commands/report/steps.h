// How the vendor sees the failure, with nothing of clshrink's.
#pragma once

#include "reducer/commands/report/report_data.h"

namespace clshrink {

struct Steps {
  std::vector<Attachment> files;  // for repro.zip
  std::string commands;           // for the shell of the failure's system, in a folder that holds repro.zip
  std::string other_size;         // for a blow-up, the last command with its knob set
  std::string remarks;            // our own words, with none of the user's or the compiler's
};

Steps steps_for(const ReportData& data);

// repro.c, for a device.
std::string host_program(const ReportData& data);
std::vector<Attachment> data_files(const ReportData& data);  // that it reads
// limit.c, which runs an offline compiler under the limit that it crossed.
std::string limit_program(const ReportData& data);

// Adds the kernel's SPIR-V from ocloc, or its LLVM IR from Clang, if that compiler is at hand and gives it.
void add_intermediate(ReportData& data, const std::stop_token& stop);

}  // namespace clshrink
