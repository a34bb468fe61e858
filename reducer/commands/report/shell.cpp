#include "reducer/commands/report/shell.h"

#include <fmt/ranges.h>
#include <re2/re2.h>

namespace clshrink {
namespace {

std::string run_in_sh(const Environment& environment, const Argv& command, const Repetition& repetition) {
  Argv words;
  if (!environment.empty()) words.emplace_back("env");
  for (const auto& [name, value] : environment) words.push_back(fmt::format("{}={}", name, value));
  words.insert(words.end(), command.begin(), command.end());
  if (repetition.attempts == 1) return shell_quote(words) + '\n';
  return fmt::format("for attempt in $(seq {}); do {} {} break; done\n", repetition.attempts, shell_quote(words),
                     repetition.until_success ? "&&" : "||");
}

Argv preloading_on_linux(const std::vector<std::string>& libraries) {
  return {"env", fmt::format("LD_PRELOAD={}", fmt::join(libraries, ":")), "./repro"};
}

constexpr Shell posix_shell{.language = "sh",
                            .unzip = "unzip repro.zip\n",
                            .compile_host_program = "cc repro.c -o repro -lOpenCL\n",
                            .compile_host_program_with_threads = "cc repro.c -o repro -lOpenCL -pthread\n",
                            .compile_limit_program = "cc limit.c -o limit\n",
                            .host_program = "./repro",
                            .limit_program = "./limit",
                            .preloading = preloading_on_linux,
                            .run = run_in_sh};

// Curly quotes end a string too.
std::string powershell_literal(std::string text) {
  RE2::GlobalReplace(&text, R"(['\x{2018}-\x{201b}])", R"(\0\0)");
  return "'" + text + "'";
}

// A word that starts with a dash would be split at a dot or a colon.
std::string powershell_argument(std::string word) {
  if (RE2::FullMatch(word, R"(-?\w[\w=+-]*|[A-Za-z.][\w.\\/-]*)")) return word;
  RE2::GlobalReplace(&word, R"((\\*)\x22)", R"(\1\1\\")");
  return powershell_literal(word.empty() ? R"("")" : word);
}

std::string run_in_powershell(const Environment& environment, const Argv& command, const Repetition& repetition) {
  std::string lines;
  for (const auto& [name, value] : environment) lines += fmt::format("$env:{} = {}\n", name, powershell_literal(value));
  Argv words;
  for (const std::string& word : command) words.push_back(powershell_argument(word));
  const std::string call = fmt::format("{}{}", words.front().starts_with('\'') ? "& " : "", fmt::join(words, " "));
  // Version 5.1 hands a double quote on as it is, so we escape it, and ask later versions to do as 5.1 does.
  if (call.find('"') != std::string::npos) lines += "$PSNativeCommandArgumentPassing = 'Legacy'\n";
  if (repetition.attempts == 1) return lines + call + '\n';
  return fmt::format("{}foreach ($attempt in 1..{}) {{ {}; if ($LASTEXITCODE {} 0) {{ break }} }}\n", lines,
                     repetition.attempts, call, repetition.until_success ? "-eq" : "-ne");
}

Argv preloading_on_windows(const std::vector<std::string>& libraries) {
  Argv command{R"(.\repro.exe)"};
  for (const std::string& library : libraries) command.push_back("+" + library);
  return command;
}

constexpr const char* compile_with_sdk =
    R"($sdk = 'C:\OpenCL-SDK'  # where you have unpacked https://github.com/KhronosGroup/OpenCL-SDK/releases
cl repro.c /I "$sdk\include" "$sdk\lib\OpenCL.lib"  # in an x64 Developer PowerShell. With MinGW instead:
# gcc repro.c -o repro.exe -I "$sdk\include" "$env:SystemRoot\System32\OpenCL.dll"
)";

// For Windows PowerShell 5.1, which comes with Windows, and for later versions.
constexpr Shell powershell{
    .language = "powershell",
    .unzip = "Expand-Archive repro.zip -DestinationPath .\n",
    .compile_host_program = compile_with_sdk,
    .compile_host_program_with_threads = compile_with_sdk,
    .compile_limit_program =
        "cl limit.c  # in an x64 Developer PowerShell. With MinGW instead: gcc limit.c -o limit.exe\n",
    .host_program = R"(.\repro.exe)",
    .limit_program = R"(.\limit.exe)",
    .preloading = preloading_on_windows,
    .run = run_in_powershell};

}  // namespace

const Shell& shell_for(const oracle::DeviceInfo& facts) { return oracle::is_windows(facts) ? powershell : posix_shell; }

}  // namespace clshrink
