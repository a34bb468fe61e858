// The simulator that every kernel must pass before it runs on a device.
#pragma once

#include "oracle/oclgrind_plugin/protocol.h"
#include "oracle/oracle.h"

namespace clshrink::oracle {

// For a kernel that does not end cleanly on the reference: a source error at the stage "reference".
Verdict as_refusal(const Verdict& verdict, const std::string& message);

struct Simulation {
  Verdict verdict;  // unless the kernel ends cleanly, a refusal that says what is wrong and quotes the lines
  std::vector<std::string> buffers;
  Seconds time{};
  plugin::Observations seen;  // the text of each remark ends with its places
  // For each line that has code: whether any of it ran, by the offset of the line's end in the source.
  std::map<std::size_t, bool> coverage;
  bool is_too_slow = false;

  bool is_sample() const { return seen.groups_run < seen.groups; }
};

class Oclgrind {
 public:
  struct Settings {
    Seconds deadline{};
    plugin::Plan plan;        // its limits; the rest comes from the options and the launch
    std::string source_name;  // for the lines that no #line directive names
    std::map<std::string, std::optional<std::string>> macros;  // as the device has them, or lacks them
    std::function<void(const std::string&)> on_activity;       // is told how far the run is
  };

  // Throws UnusableTarget, and says what to install, if Oclgrind or our plugin for it is missing.
  Oclgrind();

  // Unoptimised, and watched by the plugin.
  Simulation run(const Build& build, const LaunchData& launch, Settings settings, const std::stop_token& stop = {});

  // For each argument, the parts of a buffer or image whose first content the kernel reads. Nothing if the kernel does
  // not end cleanly.
  std::optional<std::vector<std::vector<ByteRange>>> bytes_read(const Build& build, const LaunchData& launch,
                                                                const std::stop_token& stop = {});

 private:
  Oracle oracle_;
};

}  // namespace clshrink::oracle
