#include "oracle/client/worker_requests.h"

#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>

#include <cmath>
#include "oracle/base/errors.h"

namespace clshrink::oracle {
namespace {

namespace fs = std::filesystem;

constexpr const char* kernel_file = "kernel.cl";

Message request_for(std::string_view kind, const Target& target, const Limits& limits) {
  auto environment = caches_off();
  environment["LLVM_DISABLE_SYMBOLIZATION"] = "1";  // it takes longer than the build that crashed
  const bool script = std::holds_alternative<Script>(target.compiler);
  if (!script) environment["XDG_CACHE_HOME"] = worker::scratch_marker;
  for (const char* name : {"TMPDIR", "TMP", "TEMP", "POCL_CACHE_DIR"}) environment[name] = worker::scratch_marker;
  environment.insert(target.environment.begin(), target.environment.end());
  return work_request(kind, limits, environment).add("sandbox", target.sandbox && !script);
}

// The compiler runs in a scratch folder, so a word that names a file where it was typed is made absolute.
std::string anchored(const std::string& word, const std::string& previous, const fs::path& typed_in) {
  static const RE2 output_flag("-o|--?output(?:=.*)?|-out_dir|-MF"), folder_flag("-[ILB]|-i[a-z]+|--sysroot=?");
  static const RE2 parts("(-[ILB]|@|-[^=]*=|)([^-].*)");
  std::string flag, path;
  if (RE2::FullMatch(previous, output_flag) && previous.find('=') == std::string::npos) return word;
  if (RE2::FullMatch(word, output_flag) || word.starts_with("-D") || !RE2::FullMatch(word, parts, &flag, &path))
    return word;
  std::error_code error;
  const fs::file_status file = fs::status(typed_in / path, error);
  // A bare word, such as the "cl" of "-x cl", may be the name of a folder by chance.
  const bool meant = fs::is_regular_file(file) || path.find_first_of("./") != std::string::npos ||
                     RE2::FullMatch(flag.empty() ? previous : flag, folder_flag);
  return fs::exists(file) && meant ? flag + (typed_in / path).string() : word;
}

std::string program_of(const Target& target) {
  const auto& command = std::get<Command>(target.compiler);
  const std::string& program = command.words.front();
  const bool is_local_path = target.worker.empty() && program.find('/') != std::string::npos;
  return is_local_path ? fs::absolute(command.typed_in / program).lexically_normal().string() : program;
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
  if (std::holds_alternative<Ocloc>(target.compiler)) {
    const bool from_spirv = task.has("spirv");
    return driver_request(target, task, build.limits)
        .add("file_name", from_spirv ? "kernel.spv" : kernel_file)
        .add("file_text", from_spirv ? task.text("spirv") : build.source);
  }
  // OpenCL takes a length of 0 to mean "up to the NUL", and some drivers refuse the empty string.
  task.add("source", build.source.empty() ? "\n" : build.source);
  if (target.link_options) task.add("link_options", to_string(options_from(*target.link_options)));
  if (target.launch) task.add("launch", plan_of(*target.launch).encode());
  return driver_request(target, task, build.limits);
}

}  // namespace

Argv command_line(const Target& target, const BuildOptions& options) {
  const auto& command = std::get<Command>(target.compiler);
  const fs::path typed_in = command.typed_in.empty() ? fs::current_path() : command.typed_in;
  Argv words{program_of(target)};
  for (std::size_t i = 1; i < command.words.size(); ++i) {
    std::string word = command.words[i];
    if (word == "{options}") {
      std::ranges::move(words_of(options), std::back_inserter(words));
      continue;
    }
    if (word == options_as_one_word) word = "{options}";
    if (target.worker.empty()) word = anchored(word, command.words[i - 1], typed_in);
    word = worker::replace_all(word, "{}", fmt::format("{}/kernel{}", worker::scratch_marker, target.extension));
    words.push_back(worker::replace_all(word, "{options}", to_string(options)));
  }
  return words;
}

void validate(const Target& target) {
  if (const auto* command = std::get_if<Command>(&target.compiler)) {
    const auto names_kernel = [](const std::string& word) { return word.find("{}") != std::string::npos; };
    if (std::ranges::none_of(command->words, names_kernel))
      throw BadInput("--command needs {} where the kernel's file goes, as in --command 'clang -c {options} {}'.");
  }
  if (std::holds_alternative<Script>(target.compiler) && !target.worker.empty())
    throw BadInput("--test runs on this machine, so it cannot go with --worker. Use --command for a remote script.");
  if (target.via_spirv && !has_driver(target)) throw BadInput("only a device or ocloc can build by way of SPIR-V.");
  if ((target.launch || target.check) && !std::holds_alternative<Device>(target.compiler))
    throw BadInput("only a device can launch a kernel. Use --device.");
}

bool has_driver(const Target& target) {
  return std::holds_alternative<Device>(target.compiler) || std::holds_alternative<Ocloc>(target.compiler);
}

Message driver_request(const Target& target, Message task, const Limits& limits) {
  if (const auto* ocloc = std::get_if<Ocloc>(&target.compiler)) task.add("ocloc", ocloc->device);
  if (const auto* device = std::get_if<Device>(&target.compiler)) {
    task.add("device", device->name);
    for (const auto& [fact, value] : device->like) task.add("like " + fact, value);
  }
  return request_for("drive", target, limits).add("message", task.encode());
}

Message build_request(const Target& target, const Build& build, const Message& extra) {
  if (has_driver(target)) return driver_build_request(target, build, extra);
  Message request = request_for("run", target, build.limits).add("file_text", build.source);
  if (const auto* script = std::get_if<Script>(&target.compiler)) {
    const std::string name = fs::path(script->kernel_name).filename();
    return request.add("word", fs::absolute(script->file).string()).add("file_name", name.empty() ? kernel_file : name);
  }
  return request.add_all("word", command_line(target, build.options)).add("file_name", "kernel" + target.extension);
}

Message run_request(const LaunchData& launch, const RunPlan& plan) {
  Message run = plan_of({launch.kernel, launch.global_size, launch.local_size});
  for (const auto offset : launch.global_offset) run.add("global_offset", std::to_string(offset));
  for (const Argument& argument : launch.arguments) run.add("argument", fields_of(argument).encode());
  const auto has = [&](auto member) {
    return std::ranges::any_of(launch.arguments, [&](const Argument& each) { return (each.*member).has_value(); });
  };
  if (has(&Argument::sub_buffer)) run.add("has_sub_buffers", 1);
  run.add("deadline", std::llround(plan.deadline.count() * 1e6)).add("timed", plan.is_timed);
  // An older worker would run these with other arguments. It ignores the new name, and is then refused as too old.
  const bool has_objects = has(&Argument::sub_buffer) || has(&Argument::image) || has(&Argument::sampler);
  return Message().add(has_objects ? "run_with_objects" : "run", run.encode());
}

Message version_request(const Target& target, const Limits& limits) {
  return request_for("run", target, limits).add_all("word", {program_of(target), "--version"});
}

}  // namespace clshrink::oracle
