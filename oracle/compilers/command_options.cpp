#include "oracle/compilers/command_options.h"

#include <fmt/ranges.h>
#include <re2/re2.h>

#include <algorithm>
#include <map>

#include "oracle/base/text.h"
#include "oracle/base/to_re2.h"
#include "oracle/compilers/clang_options.h"
#include "oracle/compilers/nvcc_options.h"

namespace clshrink::oracle {
namespace {

using Role = CommandOption::Role;
using Words = std::span<const std::string>;

// By nvcc's long name, or by the id in Clang's table.
Role role_of(std::string_view name) {
  static const struct {
    Role role;
    RE2 names;
  } roles[] = {
      {Role::define, "define-macro|D"},
      {Role::undefine, "undefine-macro|U"},
      {Role::include_folder, "include-path|I|iquote"},
      {Role::system_folder, "system-include|isystem|idirafter"},
      {Role::other_folder,
       "library-path|compiler-bindir|(libdevice|target)-directory|L|B|i?sysroot|_sysroot_EQ|.*_path_EQ"},
      {Role::forced_header, "pre-include|include"},
      {Role::precompiled_header, "include_pch"},
      {Role::output,
       "output-.*|dependency-.*(output|name)|generate-.*(compile|targets)|keep|keep-dir|save-temps|objdir-as-tempdir|"
       "time|fdevice-time-trace|run|o|MM?D|M[FJPQT]|save_temps_EQ|_serialize_diags|ftime_trace(_EQ)?"},
      {Role::wrapper, "compiler-options|Xclang|Xpreprocessor|Wp_COMMA"},
      {Role::options_file, "options-file"},
      {Role::architecture, "gpu-architecture|generate-code|offload_arch_EQ"},
      {Role::language, "x"},
      {Role::standard, "std|std_EQ"},
      {Role::stage, "compile|device-[cw]|fatbin|cubin|ptx|optix-ir|ltoir|S|offload_device_only"}};
  for (const auto& [role, names] : roles)
    if (RE2::FullMatch(std::string(name), names)) return role;
  return Role::other;
}

CommandOption first_of(Words words, std::size_t count, Role role, std::string joined_value) {
  words = words.first(std::min(count, words.size()));
  return {role, words.size() > 1 ? words.back() : std::move(joined_value), {words.begin(), words.end()}};
}

// Other compilers have some of these names with no value, as -Werror. So a flag or a source is no value, except of an
// option that passes options on.
std::optional<CommandOption> nvcc_option_in(Words words) {
  const std::string& word = words.front();
  const std::size_t equals = word.find('=');
  const std::string flag = word.substr(0, equals);
  const auto* const known = std::ranges::find_if(nvcc_options, [&](const NvccOption& option) {
    return flag.starts_with("--") ? flag.substr(2) == option.name : flag.substr(1) == option.short_name;
  });
  if (known == std::end(nvcc_options) || (!known->has_value && flag != word)) return std::nullopt;
  const Role role = role_of(known->name);
  const auto is_value = [&](const std::string& next) {
    return role != Role::other || known->name.ends_with("-options") ||
           !(next.starts_with('-') || is_source_file(next) || has_placeholder(next));
  };
  const bool has_next = known->has_value && flag == word && words.size() > 1 && is_value(words[1]);
  return first_of(words, has_next ? 2 : 1, role, flag == word ? "" : word.substr(equals + 1));
}

CommandOption option_in(Words words) {
  const std::string& word = words.front();
  if (word.starts_with('@')) return {Role::options_file, word.substr(1), {word}};
  if (!word.starts_with('-')) return {Role::operand, word, {word}};
  if (word.starts_with("-Wp,-MD,") || word.starts_with("-Wp,-MMD,"))
    return {Role::output, word.substr(word.rfind(',') + 1), {word}};
  // hipcc's own name for Clang's option.
  if (std::string gpus; RE2::FullMatch(word, "--amdgpu-target=(.*)", &gpus)) return {Role::architecture, gpus, {word}};
  // Those of Intel's offline compilers.
  if (word == "-output" || word == "-out_dir") return first_of(words, 2, Role::output, "");
  if (std::string file; RE2::FullMatch(word, "-output=(.*)", &file)) return {Role::output, file, {word}};
  if (std::optional<CommandOption> option = nvcc_option_in(words)) return *option;
  const std::optional<ClangOption> known = clang_option(word);
  // Other compilers have options that start like -oFILE.
  if (!known || (known->id == "o" && word.find_first_of("./=") == std::string::npos && known->values == 0))
    return {Role::other, "", {word}};
  std::size_t count = 1 + known->values;
  // In "-Xclang -include -Xclang FILE", the file is the value of -include.
  if (const auto inner = count == 2 && words.size() > 3 && words[2] == word && role_of(known->id) == Role::wrapper
                             ? clang_option(words[1])
                             : std::nullopt)
    count += inner->values > 0 ? 2 : 0;
  return first_of(words, count, role_of(known->id), word.substr(known->spelling.size()));
}

// A comma after a backslash is part of its item.
Argv items_of(const std::string& list) {
  static const RE2 item(R"(((?:\\.|[^,\\])+))", RE2::Latin1);
  return matches_in(list, item);
}

// Empty for an option of another role.
Argv plain_option(Role role, const std::string& value) {
  if (role == Role::define) return {"-D" + value};
  if (role == Role::undefine) return {"-U" + value};
  if (role == Role::include_folder) return {"-I" + value};
  if (role == Role::system_folder) return {"-isystem", value};
  if (role == Role::forced_header) return {"-include", value};
  return {};
}

void append(Argv& words, const Argv& more) { words.insert(words.end(), more.begin(), more.end()); }

// What the wrapper holds besides macros and headers stays in it. A precompiled header goes, since its text is read.
Argv unwrapped(const CommandOption& wrapper) {
  const std::string& flag = wrapper.words.front();
  const bool is_one_by_one = flag == "-Xclang" || flag == "-Xpreprocessor";
  Argv held;
  for (std::size_t at = 1; is_one_by_one && at < wrapper.words.size(); at += 2) held.push_back(wrapper.words[at]);
  static const RE2 piece(R"(((?:\\.|"[^"]*"|[^,\\\s])+))", RE2::Latin1);
  if (!is_one_by_one) held = matches_in(wrapper.value, piece);

  Argv plain, rest;
  for (const CommandOption& option : read_command(held)) {
    const Argv words = plain_option(option.role, option.value);
    append(plain, words);
    if (words.empty() && option.role != Role::precompiled_header) append(rest, option.words);
  }
  if (rest == held) return wrapper.words;
  if (!rest.empty())
    plain.push_back(fmt::format("{}{}", flag.starts_with("-Wp,") ? "-Wp," : "-Xcompiler=", fmt::join(rest, ",")));
  return plain;
}

}  // namespace

CommandOptions read_command(const Argv& words) {
  CommandOptions options;
  for (Words rest = words; !rest.empty(); rest = rest.subspan(options.back().words.size()))
    options.push_back(option_in(rest));
  return options;
}

Argv words_of(std::span<const CommandOption> options) {
  Argv words;
  for (const CommandOption& option : options) append(words, option.words);
  return words;
}

Argv plainly_spelled(const Argv& words, const Argv& command) {
  static const RE2 nvcc(R"(nvcc(-[\d.]+|\.exe)?)"),
      plain_start(R"((?s)-([DUI]([^=].*)?|isystem.*|iquote.*|idirafter.*|include))", RE2::Latin1);
  const bool takes_lists = !command.empty() && RE2::FullMatch(file_name_in(command[place_of_compiler(command)]), nvcc);
  Argv plain;
  for (const CommandOption& option : read_command(words)) {
    const std::string& flag = option.words.front();
    const Argv values = takes_lists ? items_of(option.value) : Argv{option.value};
    if (option.role == Role::wrapper) {
      append(plain, unwrapped(option));
    } else if (option.role == Role::architecture && option.value.starts_with("gfx")) {
      for (const std::string& gpu : items_of(option.value))
        plain.push_back(flag.substr(0, flag.find('=') + 1).append(gpu));
    } else if (plain_option(option.role, "").empty() || (values.size() == 1 && RE2::FullMatch(flag, plain_start))) {
      append(plain, option.words);
    } else {
      for (const std::string& value : values) append(plain, plain_option(option.role, value));
    }
  }
  return plain;
}

Argv with_outputs_here(const Argv& words) {
  CommandOptions options = read_command(words);
  for (auto& [role, path, spelling] : options) {
    if (role != Role::output || path.starts_with("/dev/") || has_placeholder(path)) continue;
    const bool is_folder = spelling.front().find("dir") < spelling.front().find_first_of("=/.");
    spelling.back().replace(spelling.back().size() - path.size(), path.size(),
                            is_folder && !path.empty() ? "." : file_name_in(path));
  }
  return words_of(options);
}

bool is_known_compiler(const std::string& name) {
  static const RE2 compiler(
      R"(((?:amd)?clang(\+\+|-cl)?|nvcc|hipcc|ocloc|ioc(32|64)?|clspv|icp?x|((x86_64|aarch64)-(conda-)?linux-gnu-)?(gcc|g\+\+)))"
      R"((-\d[\d.]*)?(\.exe|\.bin)?)");
  return RE2::FullMatch(name, compiler);
}

std::size_t place_of_compiler(const Argv& command) {
  for (std::size_t at = 0; at < command.size() && !has_placeholder(command[at]); ++at) {
    const bool is_value = at > 0 && command[at - 1].starts_with('-') && command[at - 1] != "--";
    const std::string name = file_name_in(command[at]);
    if (!is_value && (is_known_compiler(name) || name == "nvcc_wrapper")) return at;
  }
  return 0;
}

Argv architectures_in(const Argv& words) {
  static const RE2 real(R"(((?:sm_|gfx)\w+))"), any(R"((compute_\w+|native|all-major|all))");
  Argv names;
  for (const CommandOption& option : read_command(words)) {
    if (option.role != Role::architecture) continue;
    for (const std::string& name : matches_in(option.value, RE2::PartialMatch(option.value, real) ? real : any))
      if (std::ranges::count(names, name) == 0) names.push_back(name);
  }
  return names;
}

bool has_placeholder(const std::string& word) {
  return word.find("{}") != std::string::npos || word.find("{options}") != std::string::npos;
}

bool is_source_file(const std::string& word) {
  static const RE2 source(R"((?i).*\.(cu|hip|cl|clcpp|ocl|c|cc|cpp|cxx|c\+\+))", RE2::Latin1);
  return RE2::FullMatch(word, source);
}

}  // namespace clshrink::oracle
