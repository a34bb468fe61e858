// What a reduction tells its caller as it goes.
#pragma once

#include "reducer/engine/builds/runner.h"

namespace clshrink {

struct Status {
  std::size_t tokens = 0, tokens_at_start = 0;
  int builds = 0;
  std::string activity;  // a pass, or another step
};

struct Progress {
  std::function<void(const Status&)> status = [](const Status& /*status*/) {};
  std::function<void(const std::string&)> note = [](const std::string& /*note*/) {};
  Runner::Listeners on_builds;
};

}  // namespace clshrink
