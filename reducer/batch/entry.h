// One input of a batch: a kernel, and the way to build it.
#pragma once

#include <memory>
#include <nlohmann/json_fwd.hpp>
#include <string>

#include "reducer/builds/build_spec.h"
#include "reducer/storage/digest.h"

namespace clshrink::batch {

// A spec without its kernel. Thousands of entries share one.
struct BuildSettings {
  explicit BuildSettings(BuildSpec spec);

  BuildSpec spec;
  std::string target;  // for people; failures are compared only within one target
  Digest digest;
};

struct Entry {
  std::string name;    // for people
  std::string kernel;  // absolute
  std::shared_ptr<const BuildSettings> settings;

  BuildSpec spec() const;
  Digest key() const { return digest_of(kernel, settings->digest); }
};

nlohmann::json spec_to_json(const BuildSpec& spec);
BuildSpec spec_from_json(const nlohmann::json& json);

// With the paths of -I and -include made absolute, so that they mean the same in any working directory.
BuildOptions anchored(BuildOptions options, const std::filesystem::path& folder);

}  // namespace clshrink::batch
