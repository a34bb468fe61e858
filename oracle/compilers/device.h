// A device, through its OpenCL driver.
#pragma once

#include <nlohmann/json.hpp>

#include "oracle/target.h"

namespace clshrink::oracle {

class Device : public Compiler {
 public:
  // `name` is an index or part of a name. Without one, this is the first GPU, or else the first device.
  // `like` describes a captured device: the "platform" and the "type" must be the same, and the same "device" is
  // preferred.
  explicit Device(std::string name = "", DeviceInfo like = {}) : name_(std::move(name)), like_(std::move(like)) {}

  static Device parse(const std::string& name, const std::filesystem::path& /*folder*/) { return Device(name); }
  static Device from_json(const nlohmann::json& stored) {
    return Device(stored.at("device"), stored.value("device_like", DeviceInfo{}));
  }

  nlohmann::json to_json() const override {
    if (like_.empty()) return {{"device", name_}};
    return {{"device", name_}, {"device_like", like_}};
  }

  std::string name() const override { return name_.empty() ? "the default device" : "device " + name_; }
  Traits traits() const override { return {.has_driver = true, .is_device = true}; }

  Invocation invoke(const Target& /*target*/, const BuildOptions& /*options*/) const override {
    Invocation invocation{.driver = {{"device", name_}}};
    for (const auto& [fact, value] : like_) invocation.driver["like " + fact] = value;
    return invocation;
  }

 private:
  std::string name_;
  DeviceInfo like_;
};

}  // namespace clshrink::oracle
