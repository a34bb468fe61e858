#include "oracle/client/worker_requests.h"

#include <algorithm>
#include <cmath>

#include "oracle/base/errors.h"
#include "oracle/compilers/command.h"

namespace clshrink::oracle {
namespace {

Message request_for(std::string_view kind, const Target& target, const Limits& limits) {
  auto environment = caches_off();
  environment["LLVM_DISABLE_SYMBOLIZATION"] = "1";  // it takes longer than the build that crashed
  if (!target.is_script()) environment["XDG_CACHE_HOME"] = worker::scratch_marker;
  for (const char* name : {"TMPDIR", "TMP", "TEMP", "POCL_CACHE_DIR"}) environment[name] = worker::scratch_marker;
  environment.insert(target.environment.begin(), target.environment.end());
  return work_request(kind, limits, environment).add("sandbox", target.sandbox && !target.is_script());
}

Message plan_of(const Launch& launch) {
  Message plan;
  plan.add("kernel", launch.kernel);
  for (const auto size : launch.global_size) plan.add("global_size", std::to_string(size));
  for (const auto size : launch.local_size) plan.add("local_size", std::to_string(size));
  for (const auto& [name, bytes] : launch.argument_bytes) plan.add("bytes of " + name, std::to_string(bytes));
  return plan;
}

Message fields_of(const Argument& argument) {
  using std::to_string;
  Message fields;
  fields.add("kind", argument.kind).add("bytes", argument.bytes).add("size", to_string(argument.size));
  if (argument.same_as) fields.add("same_as", to_string(*argument.same_as));
  if (argument.access == Access::read_only) fields.add("read_only", 1);
  if (argument.access == Access::write_only) fields.add("write_only", 1);
  if (const auto& part = argument.sub_buffer)
    fields.add("parent", to_string(part->parent)).add("offset", to_string(part->offset));
  if (const auto& image = argument.image) {
    fields.add("image", image->type).add("order", image->order).add("channel_type", image->channel_type);
    fields.add("width", to_string(image->width)).add("height", to_string(image->height));
    fields.add("depth", to_string(image->depth));
  }
  if (const auto& sampler = argument.sampler) {
    fields.add("normalised", sampler->has_normalised_coordinates);
    fields.add("addressing", sampler->addressing).add("filter", sampler->filter);
  }
  return fields;
}

Message driver_build_request(const Target& target, const Build& build, Message task) {
  task.add("task", "build").add("options", to_string(build.options));
  if (!target.is_device()) {
    task.add_all("option", words_of(build.options));
    const bool from_spirv = task.has("spirv");
    return driver_request(target, task, build.limits)
        .add("file_name", from_spirv ? "kernel.spv" : target.compiler->invoke(target, {}).kernel_file)
        .add("file_text", from_spirv ? task.text("spirv") : build.source);
  }
  // OpenCL takes a length of 0 to mean "up to the NUL", and some drivers refuse the empty string.
  task.add("source", build.source.empty() ? "\n" : build.source);
  if (target.link_options) task.add("link_options", to_string(options_from(*target.link_options)));
  if (target.launch) task.add("launch", plan_of(*target.launch).encode());
  return driver_request(target, task, build.limits);
}

}  // namespace

void validate(const Target& target) {
  if (target.is_script() && !target.worker.empty())
    throw BadInput("--test runs on this machine, so it cannot go with --worker. Use --command for a remote script.");
  if (target.via_spirv && !target.compiler->traits().has_driver)
    throw BadInput("only a device or ocloc can build by way of SPIR-V.");
  if ((target.launch || target.check) && !target.is_device())
    throw BadInput("only a device can launch a kernel. Use --device.");
}

Message driver_request(const Target& target, Message task, const Limits& limits) {
  for (const auto& [name, value] : target.compiler->invoke(target, {}).driver) task.add(name, value);
  return request_for("drive", target, limits).add("message", task.encode());
}

Message program_request(const Target& target, const Argv& command, const Limits& limits) {
  return request_for("run", target, limits).add_all("word", command);
}

Message build_request(const Target& target, const Build& build, const Message& extra) {
  if (target.compiler->traits().has_driver) return driver_build_request(target, build, extra);
  const AnyCompiler compiler =
      build.command.empty() ? target.compiler : Command(build.command, target.compiler->users_folder());
  const Invocation invocation = compiler->invoke(target, build.options);
  return program_request(target, invocation.command, build.limits)
      .add("follows_stages", target.follows_stages && !target.is_script())
      .add("file_name", invocation.kernel_file)
      .add("file_text", build.source);
}

Message run_request(const LaunchData& launch, const RunPlan& plan) {
  Message run = plan_of({launch.kernel, launch.global_size, launch.local_size});
  for (const auto offset : launch.global_offset) run.add("global_offset", std::to_string(offset));
  for (const Argument& argument : launch.arguments) run.add("argument", fields_of(argument).encode());
  if (std::ranges::any_of(launch.arguments, [](const Argument& each) { return each.sub_buffer.has_value(); }))
    run.add("has_sub_buffers", 1);
  run.add("deadline", std::llround(plan.deadline.count() * 1e6)).add("timed", plan.is_timed);
  return Message().add("run", run.encode());
}

}  // namespace clshrink::oracle
