#include "reducer/engine/builds/build_spec.h"

#include <fmt/format.h>

#include "oracle/base/errors.h"
#include "oracle/compilers/command_options.h"
#include "reducer/engine/builds/icd.h"
#include "reducer/engine/builds/toolkit_command.h"

namespace clshrink {

void use_language(oracle::Target& target, const passes::Language& language) {
  target.extension = language.extension();
  target.follows_stages = language.has_stages && !target.compiler->users_words().empty();
}

void choose_language(oracle::Target& target, const std::filesystem::path& kernel) {
  if (const passes::Language* named = language_named_by(target.compiler->words_for_parser()))
    return use_language(target, *named);
  // A compiler may care for the very extension.
  const std::string extension = kernel.has_extension() ? kernel.extension().string() : target.extension;
  use_language(target, passes::language_for(extension));
  target.extension = extension;
}

BuildOptions plainly_spelled(const BuildOptions& options, const oracle::Target& target) {
  if (!language_of(target).toolkit) return options;
  const Argv words = words_of(options), plain = oracle::plainly_spelled(words, target.compiler->users_words());
  return plain == words ? options : options_from(plain);
}

void refuse_other_language(const BuildSpec& spec) {
  const passes::Language& language = language_of(spec.target);
  if (language.is_for_drivers || spec.target.is_script() || !spec.target.compiler->words_for_parser().empty()) return;
  throw BadInput(
      fmt::format("{} is {}, and {} takes only OpenCL C. Name your compiler, as in --command 'nvcc -c {{options}} "
                  "{{}}', or use --compile-commands or --nvrtc.",
                  spec.kernel.string(), language.name, to_string(spec.target)));
}

oracle::Build empty_build(const oracle::Target& target, BuildOptions options, const Limits& limits) {
  return {.source = language_of(target).empty_kernel, .options = std::move(options), .limits = limits, .is_run = false};
}

void forget_stored_drivers(oracle::Target& target) {
  for (const char* name :
       {"OCL_ICD_DEFAULT_PLATFORM", "OCL_ICD_FILENAMES", "OCL_ICD_PLATFORM_SORT", "OCL_ICD_VENDORS",
        "OPENCL_VENDOR_PATH", "POCL_DEVICES", "MESA_LOADER_DRIVER_OVERRIDE", "RUSTICL_DEVICE_TYPE", "RUSTICL_ENABLE"})
    if (!target.added_variables.contains(name)) target.environment.erase(name);
}

BuildSpec overlay(BuildSpec spec, const BuildSpec& changes, bool changes_compiler) {
  spec.options = spec.options + changes.options;
  if (changes_compiler && changes.target.compiler->traits().has_driver && !changes.target.is_device())
    forget_icd(spec.target);
  for (const std::string& name : changes.target.added_variables) {
    spec.target.environment[name] = changes.target.environment.at(name);
    spec.target.added_variables.insert(name);
  }
  if (changes_compiler) {
    spec.target.compiler = changes.target.compiler;
    spec.target.kernel_name = changes.target.kernel_name;
    forget_stored_drivers(spec.target);
    choose_language(spec.target, spec.kernel);
  }
  spec.options = plainly_spelled(spec.options, spec.target);
  if (!spec.target.is_device()) {
    spec.target.launch.reset();
    spec.target.link_options.reset();
  }
  if (!changes.target.match.empty()) spec.target.match = changes.target.match;
  if (!changes.target.worker.empty()) spec.target.worker = changes.target.worker;
  if (changes.max_memory) spec.max_memory = changes.max_memory;
  if (changes.timeout) spec.timeout = changes.timeout;
  return spec;
}

}  // namespace clshrink
