// The oracle's values as they are stored and printed. Fields are only ever added, and a missing one has its default.
#pragma once

#include <nlohmann/json_fwd.hpp>

#include "oracle/base/json_fields.h"
#include "oracle/target.h"
#include "oracle/verdict.h"

namespace clshrink {

void to_json(nlohmann::json& json, const Limits& limits);
void from_json(const nlohmann::json& json, Limits& limits);
void to_json(nlohmann::json& json, const Cost& cost);
void from_json(const nlohmann::json& json, Cost& cost);

}  // namespace clshrink

namespace clshrink::oracle {

// As two fields of `object`: the line "signature", and "signature_parts".
void put_signature(nlohmann::json& object, const Signature& signature);
Signature signature_in(const nlohmann::json& object);
// As the words under `name`, and the driver's string under `name`_string if those do not give it.
void put_options(nlohmann::json& object, const std::string& name, const BuildOptions& options);
BuildOptions options_in(const nlohmann::json& object, const std::string& name);
void to_json(nlohmann::json& json, const Verdict& verdict);
void from_json(const nlohmann::json& json, Verdict& verdict);
void to_json(nlohmann::json& json, const Launch& launch);
void from_json(const nlohmann::json& json, Launch& launch);
void to_json(nlohmann::json& json, const Target& target);
void from_json(const nlohmann::json& json, Target& target);

}  // namespace clshrink::oracle
