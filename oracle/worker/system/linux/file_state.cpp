#include <sys/stat.h>
#include <unistd.h>

#include <fstream>
#include <set>

#include "oracle/worker/system/linux/observer.h"
#include "oracle/worker/system/system.h"

namespace clshrink::worker {
namespace {

namespace fs = std::filesystem;

// Dates would not do: a fresh container changes them all, and some package managers never do. std::hash may differ in
// another release, which costs only a build.
std::string state_of_content(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  if (!file) return "unreadable";
  std::string block(1 << 16, '\0'), kind;
  std::size_t digest = 0;
  while (file.read(block.data(), std::ssize(block)).gcount() > 0) {
    const std::string_view bytes(block.data(), static_cast<std::size_t>(file.gcount()));
    if (kind.empty()) kind = bytes.starts_with("\177ELF") || bytes.starts_with("#!") ? program_state : "file ";
    digest = digest * 31 + std::hash<std::string_view>()(bytes);
  }
  return kind + std::to_string(digest);
}

std::string state_of_listing(const std::string& folder) {
  std::set<std::string> names;
  std::error_code error;
  for (fs::directory_iterator entry(folder, error), end; entry != end; entry.increment(error))
    names.insert(entry->path().filename());
  std::string all;
  for (const std::string& name : names) all += name + '/';
  return "folder " + std::to_string(std::hash<std::string>()(all));
}

}  // namespace

std::string identity_of(const std::string& path) {
  struct stat facts{};
  if (stat(path.c_str(), &facts) != 0) return "missing";
  if (!S_ISREG(facts.st_mode)) return "no file";
  return std::to_string(facts.st_dev) + ' ' + std::to_string(facts.st_ino) + ' ' + std::to_string(facts.st_size) + ' ' +
         std::to_string(facts.st_ctim.tv_sec) + '.' + std::to_string(facts.st_ctim.tv_nsec);
}

std::string state_of(const std::string& use) {
  const std::string path = path_in(use);
  std::error_code ignored;
  const fs::file_status status = fs::status(path, ignored);
  if (!fs::exists(status)) return "missing";
  // A program may take its own place from where a link leads.
  const std::string link = fs::read_symlink(path, ignored);
  const std::string rest = (link.empty() ? "" : " at " + link) +
                           ((status.permissions() & fs::perms::owner_exec) != fs::perms::none ? " x" : "");
  if (fs::is_directory(status)) return (use.starts_with(opened) ? state_of_listing(path) : "folder") + rest;
  if (!fs::is_regular_file(status)) return "special" + rest;
  if (!use.starts_with(opened)) return "size " + std::to_string(fs::file_size(path, ignored)) + rest;

  // A compiler's libraries have hundreds of megabytes, and every build of a batch uses them.
  static std::map<std::string, std::string> contents;
  const auto [known, is_new] = contents.try_emplace(identity_of(path));
  if (is_new) known->second = state_of_content(path);
  return known->second + rest;
}

std::vector<std::string> own_variables() {
  std::vector<std::string> settings;
  for (char** setting = environ; *setting != nullptr; ++setting) settings.emplace_back(*setting);
  return settings;
}

}  // namespace clshrink::worker
