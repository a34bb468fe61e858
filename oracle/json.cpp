#include "oracle/json.h"

#include <nlohmann/json.hpp>

namespace clshrink {

using Json = nlohmann::json;

void json_fields(Is<Limits> auto& limits, const auto& field) {
  field("memory_bytes", limits.memory);
  field("seconds", limits.time);
}
CLSHRINK_JSON(Limits)

void json_fields(Is<Cost> auto& cost, const auto& field) {
  field("memory_bytes", cost.memory);
  field("cpu_seconds", cost.cpu_time);
  field("wall_seconds", cost.wall_time);
}
CLSHRINK_JSON(Cost)

}  // namespace clshrink

namespace clshrink::oracle {
void put_signature(Json& object, const Signature& signature) {
  object["signature"] = to_string(signature);
  if (signature.outcome == Outcome::builds) return;
  object["signature_parts"] = {{"outcome", to_string(signature.outcome)},
                               {"stage", signature.stage},
                               {"message", signature.message},
                               {"frames", signature.frames}};
  if (signature.is_coarse) object["signature_parts"]["coarse"] = true;
  if (!signature.hot_spot.empty()) object["signature_parts"]["hot_spot"] = signature.hot_spot;
  if (!signature.other_frames.empty()) object["signature_parts"]["other_frames"] = signature.other_frames;
}

Signature signature_in(const Json& object) {
  if (!object.contains("signature_parts")) return {};
  const Json& parts = object["signature_parts"];
  return {parse_outcome(parts.value("outcome", "")),
          parts.at("stage"),
          parts.at("message"),
          parts.at("frames"),
          parts.value("coarse", false),
          parts.value("hot_spot", Argv()),
          parts.value("other_frames", std::vector<Argv>())};
}

void put_options(Json& object, const std::string& name, const BuildOptions& options) {
  object[name] = words_of(options);
  if (to_string(options) != to_string(options_from(words_of(options)))) object[name + "_string"] = to_string(options);
}

BuildOptions options_in(const Json& object, const std::string& name) {
  if (object.contains(name + "_string")) return parse_options(object[name + "_string"].get<std::string>());
  return options_from(object.value(name, Argv{}));
}

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Mismatch, argument, offset, type, element, expected, actual, count)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Profile::Frame, place, function)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Profile::Sample, cpu_time, growth, stack)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Profile, frames, samples, files, architectures)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Footprint, time, memory, start_up, stopped_after, overtime)

void json_fields(Is<Verdict> auto& value, const auto& field) {
  CLSHRINK_FIELDS(stage, message, log, stack, over_limit, matched, warm, cost);
  field("shows_compiler_bug", value.shows_bug);
  field("killed", value.was_killed);
}

void to_json(Json& json, const Verdict& verdict) {
  json = {{"outcome", to_string(verdict.outcome)}};
  put_fields(json, verdict);
  put_signature(json, verdict.signature);
  if (!verdict.profile.samples.empty()) json["profile"] = verdict.profile;
  if (!verdict.footprint.empty()) json["footprint"] = verdict.footprint;
  if (verdict.hot_share > 0) json["hot_share"] = verdict.hot_share;
  if (verdict.mismatch) json["mismatch"] = *verdict.mismatch;
  if (verdict.has_harmless_race) json["has_harmless_race"] = *verdict.has_harmless_race;
}

void from_json(const Json& json, Verdict& verdict) {
  verdict = {.outcome = parse_outcome(json.value("outcome", "builds")), .signature = signature_in(json)};
  get_fields(json, verdict);
  verdict.profile = json.value("profile", Profile());
  verdict.footprint = json.value("footprint", Footprint());
  verdict.hot_share = json.value("hot_share", 0.0);
  verdict.mismatch = json.value("mismatch", std::optional<Mismatch>());
  verdict.has_harmless_race = json.value("has_harmless_race", std::optional<bool>());
}

void json_fields(Is<Launch> auto& value, const auto& field) {
  CLSHRINK_FIELDS(kernel, global_size, local_size, argument_bytes);
}
CLSHRINK_JSON(Launch)

void json_fields(Is<ResultCheck> auto& value, const auto& field) {
  CLSHRINK_FIELDS(launch_file, reference_device, reference_options, tolerance);
}
CLSHRINK_JSON(ResultCheck)

void json_fields(Is<Target> auto& value, const auto& field) {
  CLSHRINK_FIELDS(match, worker, environment, sandbox, via_spirv, link_options, launch, added_variables, extension,
                  follows_stages);
  field("result_check", value.check);
}

void to_json(Json& json, const Target& target) {
  json = target.compiler->to_json();
  if (target.is_script()) json["kernel_name"] = target.kernel_name;
  put_fields(json, target);
  // A batch knows its entries by a digest of this text, so these appear only if they are set.
  const Target unset;
  json_fields(unset, [&](const std::string& name, const Json& value) {
    const bool is_optional =
        value.is_null() || name == "added_variables" || name == "extension" || name == "follows_stages";
    if (is_optional && json[name] == value) json.erase(name);
  });
}

void from_json(const Json& json, Target& target) {
  target = {.kernel_name = json.value("kernel_name", "")};
  for (const CompilerKind& kind : compiler_kinds())
    if (json.contains(kind.name)) target.compiler = kind.from_json(json);
  get_fields(json, target);
}

}  // namespace clshrink::oracle
