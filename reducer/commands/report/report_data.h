// All that a report may tell. The files of a report are made from this alone, so it is the one thing to anonymise.
#pragma once

#include <algorithm>

#include "oracle/oracle.h"
#include "reducer/commands/explain/explanation.h"
#include "reducer/engine/blow_up/measure/growth_law.h"
#include "reducer/engine/builds/build_spec.h"
#include "reducer/engine/failure/flakiness.h"

namespace clshrink {

struct Attachment {
  std::string name, bytes;
};

struct ReportData {
  std::string kernel;
  BuildOptions options;
  oracle::Target target;  // its environment has all the variables that matter
  std::string script;     // the text of a test script, if it may be sent
  oracle::Verdict verdict;
  oracle::DeviceInfo facts;
  Limits limits;
  Cost empty_cost;
  std::optional<Cost> input_cost;
  bool was_input_stopped = false;
  std::optional<GrowthLaw> law;
  std::optional<double> likeness;
  std::string compared_part;  // of the cost, for that likeness
  Rate rate;
  std::optional<Attachment> intermediate;  // the kernel as the failing part of the compiler gets it
  Argv intermediate_command;               // that makes it
  Argv tool_command;                       // that fails on it
  std::string failing_part;                // such as "back end", if that is known
  std::vector<Topic> diagnosis;
  std::vector<std::string> libraries;  // it fails only in a process that has loaded these

  std::shared_ptr<const Failure> failure() const { return failure_of(target, verdict); }
  Circumstances circumstances() const {
    return {static_cast<std::size_t>(std::ranges::count(kernel, '\n')), limits, empty_cost};
  }
  std::string plain_kernel_file() const { return "kernel" + language_of(target).extension(); }
  std::string kernel_file() const {
    return target.is_script() ? plain_kernel_file() : target.compiler->invoke(target, {}).kernel_file;
  }
  // For an offline compiler: what builds the kernel's file in the working directory.
  Argv command(const BuildOptions& more = {}) const {
    return target.compiler->command_for_vendor(target, options + more);
  }
};

// The arguments of the launch that are not all zeros: "weights (64 bytes), n (4 bytes)".
std::string data_held_by(const ReportData& data);

}  // namespace clshrink
