// The C programs in repro.zip. repro.c makes the same calls as the worker's device_build.cpp and launch.cpp.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <nlohmann/json.hpp>

#include "oracle/client/worker_connection.h"
#include "reducer/report/steps.h"
#include "reducer/templates/render.h"

namespace clshrink {
namespace {

using nlohmann::json;

constexpr const char* repro_template =
#include "reducer/report/templates/repro.c.inc"
    ;
constexpr const char* limit_template =
#include "reducer/report/templates/limit.c.inc"
    ;

// A question mark could start a trigraph.
std::string c_string(std::string_view text) {
  std::string literal = "\"";
  for (const unsigned char byte : text) {
    if (byte == '"' || byte == '\\' || byte == '?') literal += '\\';
    literal += byte >= ' ' && byte <= '~' ? std::string(1, static_cast<char>(byte)) : fmt::format("\\{:03o}", byte);
  }
  return literal + '"';
}

json limit_of(const ReportData& data) {
  json limit;
  if (data.failure()->limit_crossed() == Resource::memory) {
    limit["is_over_limit"] =
        fmt::format("megabytes > {:.1f}", static_cast<double>(data.limits.memory.count) / (1 << 20));
    limit["limit_in_words"] = to_string(data.limits.memory);
  } else {
    // As in the worker, the wall clock is only a backstop, for a compiler that sleeps.
    const double seconds = data.limits.time.count();
    limit["is_over_limit"] = fmt::format("seconds > {:g} || waited > {:g}", seconds, 10 * seconds + 5);
    limit["limit_in_words"] = to_string(data.limits.time);
  }
  return limit;
}

json launch_of(oracle::Launch launch) {
  if (launch.global_size.empty()) launch.global_size = {1};
  json values{{"kernel", c_string(launch.kernel)}};
  values["global_size"] = fmt::format("{}", fmt::join(launch.global_size, ", "));
  if (!launch.local_size.empty()) {
    launch.local_size.resize(launch.global_size.size(), 1);
    values["local_size"] = fmt::format("{}", fmt::join(launch.local_size, ", "));
  }
  json arguments = json::array();
  for (const auto& [name, bytes] : launch.argument_bytes) {
    if (bytes != 0) arguments.push_back({{"name", c_string(name)}, {"bytes", std::to_string(bytes)}});
  }
  values["arguments"] = arguments;
  return values;
}

json environment_of(const oracle::Target& target) {
  auto variables = oracle::caches_off();
  // The program has to run on a machine that lacks the user's paths.
  for (const auto& [name, value] : target.environment)
    if (value.find('/') == std::string::npos) variables.try_emplace(name, value);
  json environment;
  for (const auto& [name, value] : variables)
    environment.push_back({{"name", c_string(name)}, {"value", c_string(value)}});
  return environment;
}

}  // namespace

std::string host_program(const ReportData& data) {
  const oracle::Target& target = data.target;
  oracle::DeviceInfo facts = data.facts;
  const std::string options = to_string(data.options) + (target.launch ? " -cl-kernel-arg-info" : "");
  const std::string link_options = to_string(options_from(target.link_options.value_or(Argv{})));

  json values;
  values["device"] = c_string(facts["device"]);
  values["platform"] = c_string(facts["platform"]);
  values["options"] = c_string(options);
  values["unit_separator"] = c_string(worker::unit_separator);
  values["environment"] = environment_of(target);
  values["has_kernels"] = link_options.find("-create-library") == std::string::npos;
  if (target.link_options) values["link_options"] = c_string(link_options);
  if (target.launch) values["launch"] = launch_of(*target.launch);
  if (data.failure()->limit_crossed()) values["limit"] = limit_of(data);
  return render(repro_template, values);
}

std::string limit_program(const ReportData& data) { return render(limit_template, limit_of(data)); }

}  // namespace clshrink
