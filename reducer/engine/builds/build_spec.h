#pragma once

#include <filesystem>
#include <optional>

#include "oracle/base/units.h"
#include "oracle/oracle.h"
#include "passes/language/language.h"

namespace clshrink {

// What the user asks about: one kernel, built in one way.
struct BuildSpec {
  std::filesystem::path kernel;
  BuildOptions options;  // as typed; relative paths in them start at our working directory
  oracle::Target target;
  std::optional<Bytes> max_memory;
  std::optional<Seconds> timeout;
  bool blow_up = false;  // the first build chooses one of those two

  // The user's limits, and `defaults` where they gave none.
  Limits limits(const Limits& defaults) const {
    return {max_memory.value_or(defaults.memory), timeout.value_or(defaults.time)};
  }
};

inline const passes::Language& language_of(const oracle::Target& target) {
  return passes::language_for(target.extension);
}

// From the compiler if that tells, and else from the kernel's extension.
void choose_language(oracle::Target& target, const std::filesystem::path& kernel);
void use_language(oracle::Target& target, const passes::Language& language);
// So that the options of a CUDA or HIP compiler show their macros and headers, in whatever way they were written.
BuildOptions plainly_spelled(const BuildOptions& options, const oracle::Target& target);
// Throws BadInput for CUDA or HIP on a driver of OpenCL.
void refuse_other_language(const BuildSpec& spec);

// The control, in the target's language.
oracle::Build empty_build(const oracle::Target& target, BuildOptions options, const Limits& limits);

// A device that the user names is one of those that `clshrink devices` lists now. This removes the stored variables
// that would make the loader list other devices, unless they were given with --env.
void forget_stored_drivers(oracle::Target& target);

// `spec`, with all that `changes` sets. Options are added. The compiler has no unset value, hence the flag.
BuildSpec overlay(BuildSpec spec, const BuildSpec& changes, bool changes_compiler);

}  // namespace clshrink
