#pragma once

#include <fmt/format.h>

#include <map>

#include "oracle/base/text.h"
#include "reducer/engine/failure/failure.h"

namespace clshrink {

// The compiler dies, or reports an error, because of some construct.
class Crash : public Failure {
 public:
  using Failure::Failure;

  std::string hints() const override {
    constexpr std::size_t max_frames = 6;
    constexpr std::size_t max_bytes = 4000;
    std::string words = verdict().message;
    for (std::size_t frame = 0; frame < std::min(max_frames, verdict().stack.size()); ++frame)
      words += ' ' + verdict().stack[frame];
    // LLVM says which function it was working on: "In function: f", or "on function '@f'".
    const std::size_t fatal = verdict().log.find(verdict().message);
    const std::string after = verdict().log.substr(fatal == std::string::npos ? 0 : fatal);
    for (std::size_t at = after.find("n function"); at != std::string::npos && words.size() < max_bytes;
         at = after.find("n function", at + 1)) {
      words += ' ' + after.substr(at, after.find('\n', at) - at);
    }
    return words;
  }

  std::string headline(const Circumstances& /*circumstances*/) const override {
    if (verdict().matched) return verdict().message;
    const oracle::Signature& signature = verdict().signature;
    const std::string cause = signature.message.substr(0, signature.message.find(" < "));
    if (signature.outcome != oracle::Outcome::crash || signature.frames.empty()) return cause;
    return std::string(trim(cause + " in " + signature.frames.front()));
  }

  std::string summary(const Circumstances& /*circumstances*/) const override {
    using oracle::Outcome;
    static const std::map<Outcome, const char*> outcomes{
        {Outcome::source_error, "is rejected by the front end"},
        {Outcome::resource_limit, "needs more of a resource than the device has"},
        {Outcome::internal_error, "fails to build, with an internal error"},
        {Outcome::crash, "crashes the compiler"},
        {Outcome::memory, "takes too much memory to build"}};
    static const std::map<std::string, const char*> stages{
        {"link", " It fails in clLinkProgram."},
        {"binary", " It fails once the program's binary is asked for."},
        {"kernel", " It fails once its kernels are created."}};
    const std::string& stage = verdict().stage;
    const auto is_a_program = [](const std::string& name) {
      return !name.empty() && name != "build" && name != "compile" && name != "spirv" && name != "context" &&
             name != "preload";
    };
    if (stage == "launch" || stage == "arguments") return "The kernel below builds, but fails when it is launched.";
    return fmt::format("The kernel below {}.{}",
                       verdict().matched            ? "makes the compiler print this message"
                       : verdict().is_unexplained() ? "fails to build"
                                                    : outcomes.at(verdict().outcome),
                       stages.contains(stage) ? stages.at(stage)
                       : is_a_program(stage)  ? " The stage that fails is " + stage + '.'
                                              : "");
  }
};

}  // namespace clshrink
