#include "oracle/diagnose/stack.h"

#include <cxxabi.h>
#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>
#include <cstdlib>
#include <map>
#include <memory>
#include <optional>
#include <sstream>

#include "oracle/base/text.h"
#include "oracle/base/to_re2.h"

namespace clshrink::oracle {
namespace {

// More frames would tie a crash to the path that led there, which changes as the kernel shrinks.
constexpr std::size_t telling_frames = 3;
// Stacks are printed up to 256 frames.
constexpr std::size_t overflowing_frames = 240;
constexpr std::size_t max_handler_frames = 10;

struct Frame {
  std::string library, symbol, offset;
};

std::optional<Frame> parse_frame(std::string_view line) {
  // [2]: /lib/libigc.so.1(+0x675000) [0x7f24ca875000]
  static const RE2 glibc(
      R"((?:\[\d+\]: )?(?:.*[/\\])?([^/\\(]*)(?:\(([^()+]*)(?:[+-](?:0x)?([0-9a-f]+))?\))? ?\[0x[0-9a-f]{6,}\])");
  // #6 0x00007f4fad8a35de clang::Lexer::Lex(clang::Token&) (/lib/libclang-cpp.so.15+0xaa35de)
  static const RE2 llvm(R"(#\d+ 0x[0-9a-fA-F]+ (.*?) ?\((?:[^()]*[/\\])?([^/\\()]+)\+0x([0-9a-fA-F]+)\))");
  // 2  libLLVM-16.so.1    0x00007f1f19b0314e llvm::sys::RunSignalHandlers() + 80
  // It has no offset into the library, but the place within a page is the same in every run.
  static const RE2 llvm_plain(R"(\d+ +(\S+) +0x[0-9a-f]{5,}([0-9a-f]{3})(?: (.*) \+ \d+)?)");
  // #3 0x00007f4fad8a35de llvm::foo(int) /src/foo.cpp:10:3
  static const RE2 llvm_with_lines(R"(#\d+ 0x[0-9a-fA-F]+ (.*) (\S+):\d+:\d+)");
  static const RE2 glibc_source(R"((?:^|/)(?:nptl|signal|stdlib|assert|sysdeps)/)");
  Frame frame;
  if (std::string source; RE2::FullMatch(to_re2(line), llvm_with_lines, &frame.symbol, &source))
    return Frame{RE2::PartialMatch(source, glibc_source) ? "libc.so" : "", frame.symbol};
  if (RE2::FullMatch(to_re2(line), glibc, &frame.library, &frame.symbol, &frame.offset) ||
      RE2::FullMatch(to_re2(line), llvm, &frame.symbol, &frame.library, &frame.offset) ||
      RE2::FullMatch(to_re2(line), llvm_plain, &frame.library, &frame.offset, &frame.symbol))
    return frame;
  return std::nullopt;
}

// Demangled, and without its template and function arguments.
std::string short_name(const std::string& symbol) {
  const std::unique_ptr<char, decltype(&std::free)> demangled(
      symbol.starts_with("_Z") ? abi::__cxa_demangle(symbol.c_str(), nullptr, nullptr, nullptr) : nullptr, &std::free);
  std::string name = demangled ? demangled.get() : symbol;
  static const RE2 arguments(R"(<[^<>]*>|\([^()]*\)( const)?)");
  while (RE2::GlobalReplace(&name, arguments, "") > 0) {
  }
  return name;
}

std::string name_of(const Frame& frame) {
  if (frame.symbol.empty()) return frame.offset.empty() ? frame.library : frame.library + "+0x" + frame.offset;
  return short_name(frame.symbol);
}

bool is_runtime(const Frame& frame) {
  static const RE2 runtime(
      R"(^(libc[.-]|libpthread|libstdc\+\+|libgcc|linux-vdso|ntdll|(?i:kernel32|kernelbase)|ucrtbase|msvcrt))");
  return RE2::PartialMatch(frame.library, runtime);
}

// LLVM also prints a stack on a fatal error, with no signal. The frames of its error handling are the same for every
// failure.
void drop_llvm_exit(std::vector<std::string>& stack) {
  static const RE2 way_out(
      R"(llvm::(?:report_fatal_error|llvm_unreachable_internal|sys::(?:CleanupOnSignal|PrintStackTrace|RunSignalHandlers)))"
      R"(|SignalHandler|__restore_rt|abort|raise|__assert_fail\w*)");
  for (std::size_t i = std::min(stack.size(), max_handler_frames); i > 0; --i) {
    if (!RE2::FullMatch(stack[i - 1], way_out)) continue;
    stack.erase(stack.begin(), stack.begin() + static_cast<long>(i));
    return;
  }
}

}  // namespace

Profile profile_in(const worker::Message& reply) {
  Profile profile;
  for (const std::string& bytes : reply.all("frame")) {
    const auto frame = worker::Message::decode(bytes);
    const std::string file = file_name_in(*profile.files.insert(printable(frame.text("file"))).first);
    const std::string name = printable(short_name(frame.text("symbol")));
    const std::string function = name.empty() ? fmt::format("function at {:#x}", frame.number("function")) : name;
    const auto at = [&](const char* field) {
      return fmt::format("{}+{:#x} ({})", file, frame.number(field), function);
    };
    profile.frames.push_back({at("offset"), at("function")});
  }
  for (const std::string& text : reply.all("sample")) {
    std::istringstream numbers(text);
    std::int64_t microseconds = 0;
    Profile::Sample& sample = profile.samples.emplace_back();
    numbers >> microseconds >> sample.growth.count;
    sample.cpu_time = std::chrono::microseconds(microseconds);
    for (std::size_t index = 0; numbers >> index; sample.stack.push_back(index))
      if (index >= profile.frames.size()) throw worker::Garbled();
  }
  static const RE2 architecture(R"(\x00(?:-arch|-target-cpu|-mcpu)[=\x00]((?:sm_|compute_|gfx)\w+))", RE2::Latin1);
  for (const std::string& command : reply.all("command"))
    RE2::PartialMatch(command, architecture, &profile.architectures[std::strtoull(command.c_str(), nullptr, 10)]);
  return profile;
}

bool is_stack_frame(std::string_view line) { return parse_frame(line).has_value(); }

std::vector<std::string> stack_in(const std::vector<std::string_view>& lines) {
  std::vector<Frame> frames;
  for (const std::string_view line : lines) {
    const auto frame = parse_frame(line);
    if (!frame && !frames.empty()) break;
    // A second stack, straight after the first, is that of the next signal handler.
    if (!frames.empty() && line.starts_with("[0]: ")) break;
    if (frame) frames.push_back(*frame);
  }
  // A handler is called from the C library, so the fault lies under the first of its frames.
  const auto handlers_end = frames.begin() + static_cast<long>(std::min(frames.size(), max_handler_frames));
  auto fault = std::find_if_not(std::find_if(frames.begin(), handlers_end, is_runtime), frames.end(), is_runtime);
  // The C library also calls main(), and then only the program's entry follows.
  if (frames.end() - fault <= 1 || std::none_of(frames.begin(), handlers_end, is_runtime)) fault = frames.begin();

  std::vector<std::string> stack;
  std::transform(fault, frames.end(), std::back_inserter(stack), name_of);
  drop_llvm_exit(stack);
  return stack;
}

CrashSite crash_site(const std::vector<std::string>& stack) {
  if (stack.size() >= overflowing_frames) {
    // The top frames are whatever ran when the stack gave out. The cycle under them is always the same.
    std::map<std::string, int> counts;
    for (const std::string& frame : stack) ++counts[frame];
    const auto repeated = std::ranges::find_if(counts, [](const auto& count) { return count.second >= 4; });
    if (repeated != counts.end()) return {{repeated->first}, true};
  }
  return {{stack.begin(), stack.begin() + static_cast<long>(std::min(stack.size(), telling_frames))}};
}

}  // namespace clshrink::oracle
