// The text of launch.json, which both the capture layer and the reducer write. docs/capture.md has the fields.
#pragma once

#include <nlohmann/json.hpp>

#include "oracle/capture_layer/protocol.h"
#include "oracle/launch_data.h"

namespace clshrink::oracle {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ByteRange, offset, size)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Image, type, order, channel_type, width, height, depth)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Sampler, has_normalised_coordinates, addressing, filter)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(SubBuffer, parent, offset)
NLOHMANN_JSON_SERIALIZE_ENUM(Access, {{Access::read_write, "read_write"},
                                      {Access::read_only, "read_only"},
                                      {Access::write_only, "write_only"}})

// Everything but the arguments' bytes, which have files of their own.
inline nlohmann::json launch_json(const LaunchData& launch) {
  nlohmann::json arguments = nlohmann::json::array();
  for (const Argument& argument : launch.arguments) {
    nlohmann::json& saved = arguments.emplace_back(nlohmann::json{
        {"kind", argument.kind}, {"size", argument.bytes.empty() ? argument.size : argument.bytes.size()}});
    if (argument.same_as) saved["same_as"] = *argument.same_as;
    if (argument.access != Access::read_write) saved["access"] = argument.access;
    if (!argument.unset.empty()) saved["unset"] = argument.unset;
    if (argument.sub_buffer) saved["sub_buffer"] = *argument.sub_buffer;
    if (argument.image) saved["image"] = *argument.image;
    if (argument.sampler) saved["sampler"] = *argument.sampler;
  }
  return {{"format", capture::launch_format},      {"kernel", launch.kernel},
          {"global_size", launch.global_size},     {"local_size", launch.local_size},
          {"global_offset", launch.global_offset}, {"arguments", arguments}};
}

inline std::string launch_data_file(std::size_t argument) { return std::to_string(argument) + ".bin"; }

}  // namespace clshrink::oracle
