// One input of a batch: a kernel, and the way to build it.
#pragma once

#include <memory>
#include <nlohmann/json_fwd.hpp>
#include <string>

#include "reducer/input/build_spec.h"
#include "reducer/storage/digest.h"

namespace clshrink::batch {

// A job without its kernel. Thousands of entries share one.
struct Way {
  explicit Way(Job job);

  Job job;
  std::string target;  // for people; failures are compared only within one target
  Digest digest;
};

struct Entry {
  std::string name;    // for people
  std::string kernel;  // absolute
  std::shared_ptr<const Way> way;

  Job job() const;
  Digest key() const { return digest_of(kernel, way->digest); }
};

nlohmann::json job_to_json(const Job& job);
Job job_from_json(const nlohmann::json& json);

// `job`, with all that `changes` sets. Options are added. The compiler has no unset value, hence the flag.
Job overlay(Job job, const Job& changes, bool changes_compiler);

// With the paths of -I and -include made absolute, so that they mean the same in any working directory.
oracle::BuildOptions anchored(oracle::BuildOptions options, const std::filesystem::path& folder);

}  // namespace clshrink::batch
