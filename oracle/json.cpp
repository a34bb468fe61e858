#include "oracle/json.h"

#include <nlohmann/json.hpp>

#include "oracle/base/errors.h"

namespace clshrink {

using Json = nlohmann::json;

void to_json(Json& json, const Limits& limits) {
  json = {{"memory_bytes", limits.memory.count}, {"seconds", limits.time.count()}};
}

void from_json(const Json& json, Limits& limits) {
  limits = {Bytes{json.value("memory_bytes", std::uint64_t{})}, Seconds(json.value("seconds", 0.0))};
}

void to_json(Json& json, const Cost& cost) {
  json = {{"memory_bytes", cost.memory.count},
          {"cpu_seconds", cost.cpu_time.count()},
          {"wall_seconds", cost.wall_time.count()}};
}

void from_json(const Json& json, Cost& cost) {
  cost = {Bytes{json.value("memory_bytes", std::uint64_t{})}, Seconds(json.value("cpu_seconds", 0.0)),
          Seconds(json.value("wall_seconds", 0.0))};
}

}  // namespace clshrink

namespace clshrink::oracle {

namespace {

template <class Value>
void read(const Json& json, const char* name, Value& value) {
  if (json.contains(name) && !json.at(name).is_null()) json.at(name).get_to(value);
}

struct CompilerToJson {
  Json operator()(const Device& device) const {
    if (device.like.empty()) return {{"device", device.name}};
    return {{"device", device.name}, {"device_like", device.like}};
  }
  Json operator()(const Ocloc& ocloc) const { return {{"ocloc", ocloc.device}}; }
  Json operator()(const Command& command) const {
    return {{"command", command.words}, {"typed_in", command.typed_in.string()}};
  }
  Json operator()(const Script& script) const {
    return {{"test", script.file.string()}, {"kernel_name", script.kernel_name}};
  }
};

decltype(Target::compiler) compiler_in(const Json& json) {
  if (json.contains("ocloc")) return Ocloc{json.value("ocloc", "")};
  if (json.contains("command")) return Command{json.value("command", Argv{}), json.value("typed_in", "")};
  if (json.contains("test")) return Script{json.value("test", ""), json.value("kernel_name", "kernel.cl")};
  return Device{json.value("device", ""), json.value("device_like", DeviceInfo{})};
}

}  // namespace

void put_signature(Json& object, const Signature& signature) {
  object["signature"] = to_string(signature);
  if (signature.is_coarse || signature.outcome == Outcome::builds) return;
  object["signature_parts"] = {{"outcome", to_string(signature.outcome)},
                               {"stage", signature.stage},
                               {"message", signature.message},
                               {"frames", signature.frames}};
}

Signature signature_in(const Json& object) {
  if (!object.contains("signature_parts")) return parse_coarse_signature(object.value("signature", ""));
  const Json& parts = object["signature_parts"];
  return {parse_outcome(parts.value("outcome", "")), parts.at("stage"), parts.at("message"), parts.at("frames")};
}

void put_options(Json& object, const std::string& name, const BuildOptions& options) {
  object[name] = words_of(options);
  if (to_string(options) != to_string(options_from(words_of(options)))) object[name + "_string"] = to_string(options);
}

BuildOptions options_in(const Json& object, const std::string& name) {
  if (object.contains(name + "_string")) return parse_options(object[name + "_string"].get<std::string>());
  return options_from(object.value(name, Argv{}));
}

void to_json(Json& json, const Verdict& verdict) {
  json = {{"outcome", to_string(verdict.outcome)},
          {"stage", verdict.stage},
          {"message", verdict.message},
          {"log", verdict.log},
          {"stack", verdict.stack},
          {"over_limit", verdict.over_limit},
          {"matched", verdict.matched},
          {"warm", verdict.warm},
          {"cost", verdict.cost}};
  put_signature(json, verdict.signature);
}

void from_json(const Json& json, Verdict& verdict) {
  verdict = {.outcome = parse_outcome(json.value("outcome", "builds")), .signature = signature_in(json)};
  read(json, "stage", verdict.stage);
  read(json, "message", verdict.message);
  read(json, "log", verdict.log);
  read(json, "stack", verdict.stack);
  read(json, "over_limit", verdict.over_limit);
  read(json, "matched", verdict.matched);
  read(json, "warm", verdict.warm);
  read(json, "cost", verdict.cost);
}

void to_json(Json& json, const Launch& launch) {
  json = {{"kernel", launch.kernel},
          {"global_size", launch.global_size},
          {"local_size", launch.local_size},
          {"argument_bytes", launch.argument_bytes}};
}

void from_json(const Json& json, Launch& launch) {
  launch = {};
  read(json, "kernel", launch.kernel);
  read(json, "global_size", launch.global_size);
  read(json, "local_size", launch.local_size);
  read(json, "argument_bytes", launch.argument_bytes);
}

void to_json(Json& json, const Target& target) {
  json = std::visit(CompilerToJson{}, target.compiler);
  json["match"] = target.match;
  json["worker"] = target.worker;
  json["environment"] = target.environment;
  json["sandbox"] = target.sandbox;
  json["via_spirv"] = target.via_spirv;
  if (target.link_options) json["link_options"] = *target.link_options;
  if (target.launch) json["launch"] = *target.launch;
  if (!target.added_variables.empty()) json["added_variables"] = target.added_variables;
  if (target.extension != Target().extension) json["extension"] = target.extension;
}

void from_json(const Json& json, Target& target) {
  target = {.compiler = compiler_in(json)};
  read(json, "match", target.match);
  read(json, "worker", target.worker);
  read(json, "extension", target.extension);
  read(json, "added_variables", target.added_variables);
  // Older files may hold variables of other products.
  target.environment = only_driver_variables(json.value("environment", Environment{}), target.added_variables);
  read(json, "sandbox", target.sandbox);
  read(json, "via_spirv", target.via_spirv);
  if (json.contains("link_options")) read(json, "link_options", target.link_options.emplace());
  if (json.contains("launch")) read(json, "launch", target.launch.emplace());
}

}  // namespace clshrink::oracle
