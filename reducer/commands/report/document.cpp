#include <fmt/ranges.h>
#include <re2/re2.h>

#include <algorithm>

#include "oracle/base/text.h"
#include "oracle/base/to_re2.h"
#include "oracle/compilers/command_options.h"
#include "reducer/commands/report/formats.h"
#include "reducer/commands/report/shell.h"
#include "reducer/support/storage/version.h"

namespace clshrink {
namespace {

struct Vendor {
  const char *pattern, *name, *tracker;
};

// The first that fits counts. A device's own vendor says little: PoCL and Mesa run on everybody's.
constexpr Vendor vendors[] = {
    {"Portable Computing Language", "PoCL", "https://github.com/pocl/pocl/issues"},
    {"rusticl|Clover", "Mesa", "https://gitlab.freedesktop.org/mesa/mesa/-/issues"},
    {"Oclgrind", "Oclgrind", "https://github.com/jrprice/Oclgrind/issues"},
    {"clvk", "clvk", "https://github.com/kpet/clvk/issues"},
    {"ocloc|Intel.*Graphics", "Intel IGC", "https://github.com/intel/intel-graphics-compiler/issues"},
    {"Intel|\\bioc(32|64)", "Intel OpenCL", "https://community.intel.com"},
    {"nvcc|Cuda compilation tools", "nvcc", "https://developer.nvidia.com/nvidia_bug/add"},
    {"NVRTC", "NVRTC", "https://developer.nvidia.com/nvidia_bug/add"},
    {"hipcc|HIP version|AMD clang", "ROCm", "https://github.com/ROCm/llvm-project/issues"},
    {"NVIDIA", "NVIDIA OpenCL", "https://forums.developer.nvidia.com"},
    {"AMD", "AMD OpenCL", "https://github.com/ROCm/llvm-project/issues"},
    {"Apple", "Apple OpenCL", "https://feedbackassistant.apple.com"},
    {"ARM Platform", "Arm Mali", "https://community.arm.com"},
    {"clang", "Clang", "https://github.com/llvm/llvm-project/issues"},
};

std::string fact(const oracle::DeviceInfo& facts, const std::string& name) {
  return facts.contains(name) ? facts.at(name) : "";
}

Vendor vendor_of(const oracle::DeviceInfo& facts) {
  const std::string names =
      fmt::format("{} {} {}", fact(facts, "platform"), fact(facts, "compiler"), fact(facts, "compiler_version"));
  for (const Vendor& vendor : vendors)
    if (RE2::PartialMatch(names, fmt::format("(?i){}", vendor.pattern))) return vendor;
  return {"", "Compiler", ""};
}

std::string clipped(const std::string& line, int max_characters) {
  std::string start;
  return RE2::PartialMatch(line, fmt::format("^(.{{{}}}).", max_characters), &start) ? start + "..." : line;
}

// The start and the end: GitHub takes 65,536 characters, and people read fewer.
std::string excerpt(const std::string& text, std::size_t max_lines, std::string_view whole_file) {
  constexpr int longest_line = 240;
  std::vector<std::string> lines;
  for (std::size_t at = 0, end = 0; at < text.size(); at = end + 1) {
    end = std::min(text.find('\n', at), text.size());
    lines.push_back(text.substr(at, end - at));
  }
  if (lines.size() > max_lines) {
    const std::string gap = fmt::format("[{} more lines in {}]", lines.size() - max_lines, whole_file);
    const auto half = static_cast<std::ptrdiff_t>(max_lines / 2);
    lines.insert(lines.erase(lines.begin() + half, lines.end() - half), gap);
  }
  for (std::string& line : lines)
    if (line.size() > longest_line) line = clipped(line, longest_line);
  return fmt::format("{}", fmt::join(lines, "\n"));
}

// " on skl", " on NVIDIA H100", " on amdgcn gfx900"
std::string on_what(const ReportData& data) {
  std::string target = fact(data.facts, "device");
  static const RE2 flag(R"((?:^| )(?:--?target[ =]|-mcpu=|-march=|-device )([\w.-]+))");
  const Argv command = target.empty() ? data.command() : Argv();
  Argv names = oracle::architectures_in(command);
  if (names.empty()) names = matches_in(shell_quote(command), flag);
  target += fmt::format("{}", fmt::join(names, " "));
  return target.empty() ? "" : " on " + target;
}

std::string title_of(const ReportData& data) {
  constexpr int longest_cause = 110;
  std::string cause = data.failure()->headline(data.circumstances());
  for (const std::string& library : data.libraries)
    cause += (&library == &data.libraries.front() ? ", with " : " and ") + file_name_in(library);
  return fmt::format("{}{}: {}", vendor_of(data.facts).name, on_what(data), clipped(cause, longest_cause));
}

std::string summary_of(const ReportData& data) {
  if (!data.libraries.empty()) {
    return fmt::format("{} only in a process that has loaded the libraries in the steps.",
                       data.verdict.stage == "context" ? "Setting up OpenCL fails, before any kernel is built,"
                                                       : "The kernel below fails to build");
  }
  const std::string original =
      !data.input_cost ? ""
                       : fmt::format("The reporter's own kernel {} {}. ",
                                     data.was_input_stopped ? "had not built when it was stopped after" : "takes",
                                     to_string(*data.input_cost));
  return fmt::format("{}{} Reproduction rate: {} of {} builds.", original,
                     data.failure()->summary(data.circumstances()), data.rate.failed, data.rate.attempts);
}

std::string stack_of(const std::vector<std::string>& frames) {
  constexpr std::size_t max_frames = 16;
  std::string text;
  for (std::size_t frame = 0; frame < std::min(max_frames, frames.size()); ++frame) {
    if (frames[frame].starts_with("clshrink-worker")) break;
    text += fmt::format("#{:<2} {}\n", frame, frames[frame]);
  }
  return text;
}

// The law and the hot stack.
void add_growth(const ReportData& data, std::vector<Document::Section>& sections) {
  const Resource resource = data.failure()->resource();
  if (data.law) {
    sections.push_back(
        {"", fmt::format("The macro {} sets the size of the kernel. {}", data.law->knob, in_words(*data.law)),
         fmt::format("{}", fmt::join(table_of(*data.law), "\n"))});
    sections.push_back({"", "The attached growth.png is a plot of this table."});
  }
  if (data.likeness) {
    sections.push_back({"", fmt::format("By sampling, {:.0f}% of the {} lies in the same parts of the compiler for the "
                                        "kernel below as for the reporter's own{}.",
                                        100 * *data.likeness, data.compared_part,
                                        data.was_input_stopped ? ", as far as that was built" : "")});
  }
  if (const auto& stack = data.verdict.signature.hot_spot; !stack.empty()) {
    sections.push_back({"",
                        fmt::format("The hot spot is the pass that costs the most. The reporter's original uses "
                                    "{:.0f}% of its {} there. Its stack, innermost frame first:",
                                    100 * data.verdict.hot_share, resource == Resource::memory ? "memory" : "time"),
                        excerpt(stack_of(stack), 20, "")});
  }
}

std::string setting_of(const ReportData& data) {
  constexpr std::pair<const char*, const char*> shown[] = {{"Device", "device"},
                                                           {"Platform", "platform_version"},
                                                           {"Driver", "driver_version"},
                                                           {"Device Manager", "display_drivers"},
                                                           {"Compiler", "compiler"},
                                                           {"Compiler version", "compiler_version"},
                                                           {"Language", "opencl_c_version"},
                                                           {"OS", "os"}};
  std::string text;
  const auto add = [&](std::string_view label, const std::string& value) {
    if (!value.empty()) text += fmt::format("{:<18}{}\n", fmt::format("{}:", label), value);
  };
  for (const auto& [label, name] : shown) add(label, fact(data.facts, name));
  for (const auto& [name, value] : data.facts)
    if (name.starts_with("library_")) add("Library", value);
  add("Build options", data.options.empty() ? "none" : to_string(data.options));
  if (data.target.link_options)
    add("Link options",
        data.target.link_options->empty() ? "none" : to_string(options_from(*data.target.link_options)));
  for (const auto& [name, value] : data.target.environment) add("Environment", fmt::format("{}={}", name, value));
  return text;
}

std::string diagnosis_of(const std::vector<Topic>& topics) {
  std::string text;
  for (const Topic& topic : topics) text += fmt::format("{}\n  {}\n", topic.heading, fmt::join(topic.lines, "\n  "));
  return text;
}

}  // namespace

std::string tracker_for(const oracle::DeviceInfo& facts) { return vendor_of(facts).tracker; }

Document document_for(const ReportData& data, const Steps& steps) {
  constexpr std::size_t kernel_lines = 120, log_lines = 20, other_lines = 60;
  const oracle::Verdict& verdict = data.verdict;
  const Shell& shell = shell_for(data.facts);
  Document document{title_of(data)};
  auto& sections = document.sections;
  const bool is_at_limit = data.failure()->limit_crossed().has_value();
  // A log with a stack in it says the same as the message and the stack, at length.
  const bool shows_log =
      verdict.stack.empty() && !is_at_limit && verdict.log.find(verdict.message) != std::string::npos;
  // At a limit the message is ours, and must not look like the compiler's.
  sections.push_back({"Failure", summary_of(data), is_at_limit ? "" : excerpt(verdict.message, log_lines, "log.txt")});
  std::vector<Topic> diagnosis = data.diagnosis;
  if (data.failure()->policy().comes_from_size && !diagnosis.empty() && diagnosis.front().heading == cause_of_cost) {
    sections.push_back({"", fmt::format("In the reporter's own kernel: {}", fmt::join(diagnosis.front().lines, " "))});
    diagnosis.erase(diagnosis.begin());
  }
  add_growth(data, sections);
  if (!data.failing_part.empty()) sections.push_back({"", fmt::format("It is the {} that fails.", data.failing_part)});
  if (std::string pass; RE2::PartialMatch(verdict.log, R"((?s).*Running pass '([^'\n]+)')", &pass))
    sections.push_back({"", "The pass that was running:", pass});
  if (shows_log && verdict.log.size() > verdict.message.size() + 2)
    sections.push_back({"", "The log:", excerpt(verdict.log, log_lines, "log.txt")});
  if (!verdict.stack.empty())
    sections.push_back({"", "The top of the stack:", excerpt(stack_of(verdict.stack), log_lines, "log.txt")});
  sections.push_back({"Kernel", "", excerpt(data.kernel, kernel_lines, data.plain_kernel_file() + ".txt"),
                      language_of(data.target).is_cpp ? "cpp" : "c"});
  sections.push_back({"Steps", "In an empty folder, with the attached repro.zip:", steps.commands, shell.language});
  if (!steps.remarks.empty()) sections.push_back({"", steps.remarks});
  if (!steps.other_size.empty()) sections.push_back({"", "For another size:", steps.other_size, shell.language});
  if (data.intermediate)
    sections.push_back({"",
                        fmt::format("repro.zip also holds {}, which the compiler makes with:", data.intermediate->name),
                        shell.run({}, data.intermediate_command, {}), shell.language});
  if (!data.tool_command.empty())
    sections.push_back(
        {"", "This fails on that file in the same way:", shell.run({}, data.tool_command, {}), shell.language});
  sections.push_back({"System", "", setting_of(data)});
  if (!diagnosis.empty())
    sections.push_back({"Diagnosis", "", excerpt(diagnosis_of(diagnosis), other_lines, "the reporter's diagnosis")});
  const std::string tracker = tracker_for(data.facts);
  sections.push_back(
      {"", fmt::format("Reduced with clshrink {}.{}", version(), tracker.empty() ? "" : " Tracker: " + tracker)});
  return document;
}

}  // namespace clshrink
