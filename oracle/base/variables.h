// The environment variables that are stored, replayed and reported. All others may be private.
#pragma once

#include <map>
#include <set>
#include <string>
#include <string_view>

namespace clshrink {

using Environment = std::map<std::string, std::string>;

// By its whole name. Those that pick the machine's GPUs, such as CUDA_VISIBLE_DEVICES, are left to each machine.
bool steers_a_driver(std::string_view name);

Environment own_environment();

// Only the variables that steer a driver, and those that the user has `added`.
Environment only_driver_variables(Environment environment, const std::set<std::string>& added = {});

}  // namespace clshrink
