// Finds the flags of a CUDA or HIP command that the failure needs.
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <re2/re2.h>

#include "oracle/base/text.h"
#include "oracle/compilers/command_options.h"
#include "reducer/engine/reduction/strategies.h"

namespace clshrink {
namespace {

using oracle::CommandOption;
using oracle::CommandOptions;
using Role = CommandOption::Role;

// The user's command, in shorter and shorter forms under which a kernel still fails.
class CommandCutter {
 public:
  CommandCutter(Reduction& reduction, std::string kernel, BuildOptions build_options)
      : reduction_(reduction), kernel_(std::move(kernel)), build_options_(std::move(build_options)) {
    const oracle::Target& target = reduction.result().spec.target;
    if (!has_command_to_shorten(target)) return;
    const Argv users = target.compiler->users_words();
    const auto flags = users.begin() + static_cast<std::ptrdiff_t>(oracle::place_of_compiler(users)) + 1;
    program_ = {users.begin(), flags};
    options_ = oracle::read_command(oracle::plainly_spelled({flags, users.end()}, users));
  }

  // Empty if it is the user's.
  Argv command() const { return is_cut_ ? command_with(options_) : Argv(); }
  // Of the failure under that command.
  const std::string& log() const { return log_; }
  const std::vector<std::string>& cures() const { return cures_; }

  // The first of them that fails alone stays. The last are tried first, since they are the newest.
  void keep_one_architecture(bool tries_all) {
    const CommandOptions all = with_role(Role::architecture), before = options_;
    bool is_found = false;
    for (auto one = all.rbegin(); all.size() > 1 && one != all.rend() && (tries_all || !is_found); ++one) {
      CommandOptions alone = before;
      std::erase_if(alone, [&](const CommandOption& each) { return each.role == Role::architecture && each != *one; });
      const std::string cure = fmt::format("for {}", fmt::join(oracle::architectures_in(one->words), " and "));
      if (fails_with(alone, cure) && !std::exchange(is_found, true)) take(alone);
    }
  }

  // That spares each candidate the host's compiler, and the stages after the one that fails.
  void stop_at_failing_stage() {
    const std::string& stage = reduction_.tester.failure().verdict().stage;
    const bool is_nvcc = stage == "cicc" || stage == "ptxas";
    CommandOptions early = options_;
    const CommandOption flag = oracle::read_command({stage == "cicc"    ? "-ptx"
                                                     : stage == "ptxas" ? "-cubin"
                                                                        : "--cuda-device-only"})[0];
    const bool is_clang = !program_.empty() && RE2::PartialMatch(file_name_in(program_.back()), "clang|hipcc");
    if ((!is_nvcc && !is_clang) || std::ranges::count(early, flag) > 0) return;
    if (is_nvcc) std::erase_if(early, [](const CommandOption& option) { return option.role == Role::stage; });
    early.insert(early.begin(), flag);
    if (fails_with(early)) take(early);
  }

  // A vendor wants to see the architecture and the stage.
  void drop_flags() {
    CommandOptions flags = options_;
    std::erase_if(flags, [](const CommandOption& option) {
      return option.role == Role::operand || option.role == Role::architecture || option.role == Role::stage ||
             std::ranges::any_of(option.words, oracle::has_placeholder);
    });
    drop_some_of(flags);
  }

  // Libraries have other code for other standards. Few of them still build before C++14.
  void try_earlier_standard() {
    for (const CommandOption& standard : with_role(Role::standard)) {
      int year = 0;
      if (!RE2::FullMatch(standard.value, R"(\w+\+\+(\d\d))", &year) || year < 17) continue;
      const std::string flag = fmt::format("-std={}{}", standard.value.substr(0, standard.value.size() - 2), year - 3);
      CommandOptions earlier = options_;
      std::ranges::replace(earlier, standard, oracle::read_command({flag})[0]);
      // Without the flag, a compiler takes a standard of its own choice, which the user would have to look up.
      std::erase(cures_, "without " + shell_quote(standard.words));
      fails_with(earlier, fmt::format("as C++{} ({})", year - 3, flag));
    }
  }

 private:
  CommandOptions with_role(Role role) const {
    CommandOptions found = options_;
    std::erase_if(found, [&](const CommandOption& option) { return option.role != role; });
    return found;
  }

  Argv command_with(const CommandOptions& options) const {
    Argv words = program_;
    std::ranges::move(oracle::words_of(options), std::back_inserter(words));
    return words;
  }

  // It is the last command that has failed.
  void take(const CommandOptions& options) { options_ = options, log_ = last_log_, is_cut_ = true; }

  // `cure` names the change, for the case that the kernel builds with it.
  bool fails_with(const CommandOptions& options, const std::string& cure = "") {
    const Trial trial = reduction_.tester.try_command(kernel_, command_with(options), build_options_, reduction_.stop);
    if (!trial.shown && trial.last.outcome == oracle::Outcome::builds && !cure.empty()) cures_.push_back(cure);
    if (trial.shown) last_log_ = trial.shown->log;
    return trial.shown.has_value();
  }

  // By bisection.
  void drop_some_of(std::span<const CommandOption> flags) {
    if (flags.empty()) return;
    CommandOptions fewer = options_;
    std::erase_if(fewer, [&](const CommandOption& option) { return std::ranges::count(flags, option) > 0; });
    if (fails_with(fewer, flags.size() == 1 ? "without " + shell_quote(flags[0].words) : "")) return take(fewer);
    if (flags.size() == 1) return;
    drop_some_of(flags.first(flags.size() / 2));
    drop_some_of(flags.subspan(flags.size() / 2));
  }

  Reduction& reduction_;
  std::string kernel_;
  BuildOptions build_options_;
  Argv program_;  // with its launcher
  CommandOptions options_;
  std::vector<std::string> cures_;
  std::string log_, last_log_;
  bool is_cut_ = false;
};

}  // namespace

bool has_command_to_shorten(const oracle::Target& target) {
  return language_of(target).toolkit && !target.compiler->users_words().empty();
}

// On the user's own files, since another standard may take other branches and other headers than those pasted in.
Rest try_earlier_standard(Reduction& reduction) {
  Result& result = reduction.result();
  reduction.reporter.show("trying an earlier C++ standard");
  CommandCutter cutter(reduction, fmt::format("#include \"{}\"\n", result.files.front()), result.spec.options);
  cutter.try_earlier_standard();
  result.input_builds_if = cutter.cures();
  return Rest::needed;
}

// The other flags hardly change a build's time, and are cheaper to try on the small kernel.
Rest choose_quick_command(Reduction& reduction) {
  reduction.reporter.show("trying a quicker command");
  // A resumed run has saved a later kernel, but must choose as the first run did.
  CommandCutter cutter(reduction, render(reduction.best.kernel()).text, reduction.tester.options());
  cutter.keep_one_architecture(false);
  cutter.stop_at_failing_stage();
  reduction.tester.search_with(cutter.command());
  return Rest::needed;
}

Rest shorten_command(Reduction& reduction) {
  reduction.reporter.show("trying a shorter command");
  CommandCutter cutter(reduction, reduction.best.saved_text(), reduction.result().needed_options);
  // First, since a reduced kernel may not get through the later stages, and then nothing would be seen to build.
  cutter.stop_at_failing_stage();
  cutter.keep_one_architecture(true);
  cutter.drop_flags();
  cutter.try_earlier_standard();
  reduction.result().builds_if = cutter.cures();
  if (!cutter.command().empty()) reduction.folder.save_command(cutter.command(), cutter.log());
  return Rest::needed;
}

}  // namespace clshrink
