// Takes paths, the user's file names, and user and host names out of text that we did not write.
#pragma once

#include <set>

#include "reducer/result/result.h"

namespace clshrink {

class Scrubber {
 public:
  explicit Scrubber(const Result& result);

  // Of a path, only the name of a library or of one of the compiler's own sources stays.
  std::string text(std::string text) const;

  // A word of a command, an option or a variable's value. System paths stay, and any other file becomes "file1.ext".
  std::string word(const std::string& word);

  // The stand-in for each file that word() has met.
  const std::map<std::string, std::string>& files() const { return files_; }

 private:
  void hide_file(const std::filesystem::path& file, const std::string& stand_in);
  void hide_people_and_machines(const Argv& worker);

  std::set<std::string, std::greater<>> folders_;  // the inner ones first
  std::map<std::string, std::string, std::greater<>> names_;
  std::map<std::string, std::string> files_;
};

// A place where packages install, which is the same on the vendor's machine.
bool is_system_path(const std::string& path);

// The absolute path that a word of a command names, unless it is a system path. Else empty.
std::string private_path_in(const std::string& word);

}  // namespace clshrink
