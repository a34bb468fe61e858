#include "reducer/cli/command_line.h"

#include <fmt/format.h>
#include <pthread.h>

#include <atomic>
#include <csignal>

#include "oracle/base/errors.h"
#include "reducer/engine/builds/wsl.h"
#include "reducer/support/storage/own_bug.h"
#include "reducer/support/storage/version.h"

namespace clshrink {
namespace {

enum ExitStatus : std::uint8_t { no_failure = 1, bad_input = 2, unusable_target = 3, own_bug = 70, after_signal = 128 };

constexpr const char* first_steps = R"(Start with one of these:
  clshrink triage kernel.cl                    on your GPU's driver
  clshrink triage kernel.cl --ocloc skl        on Intel's GPU compiler, with no GPU
  clshrink triage --help                       for more)";

// Turns Ctrl-C, SIGTERM and SIGHUP into stop requests. It must be made before any other thread, since it blocks them.
class Signals {
 public:
  Signals() {
    sigset_t signals;
    sigemptyset(&signals);
    for (const int signal : {SIGINT, SIGTERM, SIGUSR2}) sigaddset(&signals, signal);
    struct sigaction hang_up = {};
    sigaction(SIGHUP, nullptr, &hang_up);
    if (hang_up.sa_handler != SIG_IGN) sigaddset(&signals, SIGHUP);  // or it runs under nohup
    pthread_sigmask(SIG_BLOCK, &signals, nullptr);
    // A file size limit should read as a full disk, not end us.
    std::signal(SIGXFSZ, SIG_IGN);

    listener_ = std::jthread([this, signals](const std::stop_token& ended) {
      using Clock = std::chrono::steady_clock;
      // timeout(1) and some terminals send one signal twice, to the process and to its group.
      constexpr std::chrono::milliseconds echo(300);
      Clock::time_point first_time;
      for (int signal = 0; sigwait(&signals, &signal) == 0 && !ended.stop_requested();) {
        if (received_ == 0) {
          received_ = signal;
          first_time = Clock::now();
          first_.request_stop();
        } else if (Clock::now() - first_time > echo) {
          second_.request_stop();
        }
      }
    });
  }

  ~Signals() {
    listener_.request_stop();
    pthread_kill(listener_.native_handle(), SIGUSR2);
  }

  StopTokens stops() const { return {first_.get_token(), second_.get_token()}; }
  int received() const { return received_; }  // the first, or 0

 private:
  std::stop_source first_, second_;
  std::atomic<int> received_ = 0;
  std::jthread listener_;
};

int complain(const std::exception& error, int status) {
  fmt::print(stderr, "clshrink: {}\n", error.what());
  return status;
}

void exit_after_crash(int /*signal*/) {
  constexpr std::string_view text =
      "clshrink has crashed. That is a bug in clshrink, and no fault of your kernel or of the compiler.\n";
  std::ignore = write(STDERR_FILENO, text.data(), text.size());
  _exit(own_bug);
}

int run(const Action& action) {
  for (const int signal : {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT}) std::signal(signal, exit_after_crash);
  const Signals signals;
  try {
    const int status = action(signals.stops());
    return signals.received() != 0 ? after_signal + signals.received() : status;
  } catch (const Interrupted& error) {
    if (signals.received() != 0) return complain(error, after_signal + signals.received());
    return complain(
        std::runtime_error("the time that --budget allows ran out before there was a result. Give a larger --budget."),
        no_failure);
  } catch (const NoFailure& error) {
    return complain(error, no_failure);
  } catch (const UnusableTarget& error) {
    return complain(error, unusable_target);
  } catch (const std::exception& error) {
    return is_own_bug(error) ? complain(std::runtime_error(describe(error)), own_bug) : complain(error, bad_input);
  }
}

// CLI11 reads a word such as [a,b] as a list of two, and has no setting against that. A mark hides the bracket.
constexpr char literal_mark = '\x01';

std::string unmarked(const std::string& word) { return word.starts_with(literal_mark) ? word.substr(1) : word; }

bool takes_path(const CLI::Option& option) {
  const std::string type = option.get_type_name();
  if (option.get_positional()) return option.get_name() != "PROGRAM";
  return type.starts_with("DIR") || type.starts_with("PATH") || type.starts_with("SCRIPT");
}

// One word after -- is a file, unless it is a whole line in quotes.
Argv with_build_line(Argv words, const CLI::App& program) {
  const auto takes_line = [&](const CLI::App* command) {
    return command->check_name(words.front()) && command->get_option_no_throw(build_line_flag) != nullptr;
  };
  const auto dashes = std::ranges::find(words, "--");
  if (words.end() - dashes < 2 || program.get_subcommands(takes_line).empty()) return words;
  const Argv line(dashes + 1, words.end());
  std::error_code ignored;
  if (line.size() == 1 && (line[0].find(' ') == std::string::npos || std::filesystem::exists(line[0], ignored)))
    return words;
  words.erase(dashes, words.end());
  words.insert(words.end(), {build_line_flag, line.size() == 1 ? line[0] : shell_quote(line)});
  return words;
}

std::vector<std::string> reversed_words(const Argv& given) {
  std::vector<std::string> words;
  bool is_ours = true;
  for (const std::string& word : given) {
    is_ours = is_ours && word != "--";
    // CLI11 would take "--options=" for a flag that still lacks its value, and swallow the next word.
    if (is_ours && word.starts_with("--") && word.find('=') == word.size() - 1) {
      words.insert(words.end(), {word.substr(0, word.size() - 1), ""});
    } else {
      words.push_back(word.starts_with('[') ? literal_mark + word : word);
    }
  }
  return {words.rbegin(), words.rend()};
}

std::string refusal_of(const CLI::ExtrasError& error, const CLI::App& program) {
  const std::vector<std::string> extras = program.remaining(true);
  if (program.get_subcommands().empty() && !extras.empty() && !extras.front().starts_with('-'))
    return fmt::format("there is no command \"{}\". `clshrink --help` lists them.", extras.front());
  const auto is_build_option = [](const std::string& word) {
    return word.starts_with("-I") || word.starts_with("-D") || word.starts_with("-cl-");
  };
  return fmt::format("{}\n{}", error.what(),
                     std::ranges::any_of(extras, is_build_option)
                         ? "The compiler's options go in --options='-Iinclude -DN=4'."
                         : "Run with --help for the flags.");
}

}  // namespace

int run_command_line(int argc, char** argv, const std::vector<Subcommand>& commands) {
  CLI::App program("Cuts an OpenCL kernel that breaks a compiler down to a few lines that fail in the same way.",
                   "clshrink");
  program.set_version_flag("--version", "clshrink " + version());
  program.require_subcommand(0, 1);
  std::map<const CLI::App*, Action> actions;
  for (const Subcommand& command : commands) {
    CLI::App* subcommand = program.add_subcommand(command.name, command.summary);
    subcommand->option_defaults()->take_last();  // each() still sees every value
    actions[subcommand] = command.declare(*subcommand);
    for (CLI::Option* option : subcommand->get_options()) {
      if (takes_path(*option)) option->transform(local_path);
      option->transform(unmarked);
    }
  }
  program.footer(first_steps);

  try {
    program.parse(reversed_words(with_build_line({argv + 1, argv + argc}, program)));
  } catch (const CLI::ExtrasError& error) {
    return complain(BadInput(refusal_of(error, program)), bad_input);
  } catch (const CLI::ParseError& error) {
    return program.exit(error) == 0 ? 0 : bad_input;
  } catch (const BadInput& error) {
    return complain(error, bad_input);
  }
  if (!program.get_subcommands().empty()) return run(actions.at(program.get_subcommands().front()));
  fmt::print(stderr, "{}", program.help());
  return bad_input;
}

}  // namespace clshrink
