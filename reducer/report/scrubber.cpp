#include "reducer/report/scrubber.h"

#include <fmt/format.h>
#include <pwd.h>
#include <re2/re2.h>
#include <unistd.h>

#include <array>

#include "oracle/base/text.h"

namespace clshrink {

namespace fs = std::filesystem;

Scrubber::Scrubber(const Result& result) {
  for (const std::string& file : result.files)
    hide_file(file, file == result.files.front() ? "kernel" + language_of(result.spec.target).extension() : "header.h");
  const oracle::Target& target = result.spec.target;
  if (target.is_script()) hide_file(target.compiler->script(), "script");
  folders_.insert(target.compiler->users_folder());
  if (const char* home = std::getenv("HOME")) folders_.insert(home);
  std::erase_if(folders_, [](const std::string& folder) { return folder.size() < 2; });
  hide_people_and_machines(result.spec.target.worker);
  names_.erase("");
}

void Scrubber::hide_file(const fs::path& file, const std::string& stand_in) {
  folders_.insert(file.parent_path());
  names_.try_emplace(file.filename(), stand_in);
  // Compilers name their temporary files after it. A short one is a common word too, and gives nothing away.
  constexpr std::size_t shortest_telling_stem = 4;
  const std::string stem = file.stem();
  if (stem.size() >= shortest_telling_stem) names_.try_emplace(stem, fs::path(stand_in).stem());
}

void Scrubber::hide_people_and_machines(const Argv& worker) {
  for (const char* variable : {"USER", "LOGNAME"})
    if (const char* user = std::getenv(variable)) names_[user] = "USER";
  if (const passwd* account = getpwuid(getuid())) names_[account->pw_name] = "USER";
  std::array<char, 256> buffer{};
  gethostname(buffer.data(), buffer.size() - 1);
  const std::string host = buffer.data();
  names_[host] = names_[host.substr(0, host.find('.'))] = "HOST";

  // Between a worker's first and last word stands where it runs, as in "ssh ann@gpu-box clshrink-worker".
  static const RE2 place(R"((?:([\w.-]+)@)?([A-Za-z][\w.-]+|\d+(?:\.\d+){3}))");
  std::string user, machine;
  for (std::size_t at = 1; at + 1 < worker.size(); ++at) {
    if (!RE2::FullMatch(worker[at], place, &user, &machine)) continue;
    names_[user] = "USER";
    names_[machine] = "HOST";
  }
}

std::string Scrubber::text(std::string text) const {
  // A folder that we know may have spaces in its name, which the patterns would stop at.
  for (const std::string& folder : folders_)
    RE2::GlobalReplace(&text, RE2::QuoteMeta(folder) + R"(([^\w.-]|$))", R"(/PATH\1)");
  // So may any folder on Windows, where a user's is often named "Ann Smith".
  static const RE2 windows_folders(R"(([A-Za-z]:|\\)\\(?:[^\\/:*?"<>|\r\n]+\\)+)");
  RE2::GlobalReplace(&text, windows_folders, R"(\1\\PATH\\)");
  static const RE2 path(
      R"((^|[\s"'`(<\[=:,;]|\s-[A-Za-z]+)(?:~|\.{1,2}|[A-Za-z]:)?(?:[/\\]+[^\s/\\"'`()<>\[\]:,;*]+)+)");
  static const RE2 public_name(
      R"([/\\](lib[\w+.-]+\.so[\d.]*|[\w+.-]+\.(?:dll|cc|cpp|hpp|h|c|inc|rs|cl)|clshrink-worker)$)");
  std::string scrubbed, name;
  re2::StringPiece found[2];
  std::size_t done = 0;
  while (path.Match(text, done, text.size(), RE2::UNANCHORED, found, 2)) {
    scrubbed.append(text, done, static_cast<std::size_t>(found[1].data() + found[1].size() - text.data()) - done);
    scrubbed += RE2::PartialMatch(found[0], public_name, &name) ? name : "PATH";
    done = static_cast<std::size_t>(found[0].data() + found[0].size() - text.data());
  }
  scrubbed.append(text, done);
  for (const auto& [secret, stand_in] : names_)
    RE2::GlobalReplace(&scrubbed, fmt::format(R"((^|[^[:alnum:]]){}([^[:alnum:]]|$))", RE2::QuoteMeta(secret)),
                       fmt::format(R"(\1{}\2)", stand_in));
  return scrubbed;
}

std::string Scrubber::word(const std::string& word) {
  static const RE2 file(R"((-[A-Z]|@|-[\w-]+=|)([^\s-]*/[^;|&<>]*|[^\s-]\S*\.[a-z]\w{0,4}))");
  std::string flag, path;
  if (word.find("{}") != std::string::npos || !RE2::FullMatch(word, file, &flag, &path)) return text(word);
  if (is_system_path(path)) return word;
  const std::string stand_in = fmt::format("file{}{}", files_.size() + 1, fs::path(path).extension().string());
  names_.try_emplace(file_name_in(path).empty() ? path : file_name_in(path), stand_in);
  return flag + files_.try_emplace(path, stand_in).first->second;
}

bool is_system_path(const std::string& path) {
  static const RE2 system(
      R"(/(?:dev/null|(?:usr/)?(?:s?bin|lib\w*|include)/.*|etc/OpenCL/.*|opt/(?:rocm|intel)[^/]*/.*)|(?i:[A-Z]:\\(?:Windows|Program Files[^\\]*\\(?:Intel|AMD|NVIDIA|LLVM)[^\\]*)\\.*))");
  return RE2::FullMatch(fs::path(path).lexically_normal().string(), system);
}

std::string private_path_in(const std::string& word) {
  static const RE2 pattern("(?:^|^-[A-Za-z]+|=)((?:/|[A-Za-z]:\\\\).*)");
  std::string path;
  return RE2::PartialMatch(word, pattern, &path) && !is_system_path(path) ? path : "";
}

}  // namespace clshrink
