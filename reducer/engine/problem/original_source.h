// The user's source, and patches against it.
#pragma once

#include <filesystem>
#include <stop_token>

#include <optional>
#include "passes/protocol/requests.h"

namespace clshrink {

class ParserClient;

struct Patch {
  std::string diff;              // unified, for `patch -p1 --binary`
  std::filesystem::path folder;  // where it applies
  bool needs_utf8 = false;       // a file has an encoding that `patch` cannot take, and must be converted first
  std::map<std::string, std::string> files;  // as changed, by their paths within that folder
  std::size_t lines = 0;                     // that it adds or removes

  // The shell command that applies it from `file`.
  std::string how(const std::filesystem::path& file) const;
  // The lines that it removes and adds, indented. None if they are many.
  std::vector<std::string> preview() const;
};

// All calls are safe from any thread.
class OriginalSource {
 public:
  using Line = std::pair<std::size_t, unsigned>;  // a file, and a line in it

  struct File {
    std::string path;            // where the user has it
    std::filesystem::path copy;  // where to read it
  };

  // `whole` has the headers pasted in.
  OriginalSource(const std::vector<File>& files, const std::string& whole, const passes::Options& options,
                 ParserClient& passes, const std::stop_token& stop);

  // Empty if Clang cannot parse the source.
  const passes::Outline& outline() const { return outline_; }
  Line line_at(passes::Index offset) const;
  bool is_pasted_twice(passes::Index offset) const { return indices_.count(line_at(offset)) > 1; }
  // Those of `lines` that lie in the function.
  std::set<Line> lines_within(const passes::Outline::Function& function, const std::set<Line>& lines) const;
  // "blur.cl:3-5, 9; common.h:2"
  std::string in_words(const std::set<Line>& lines) const;

  // Nothing if the file has no such line.
  std::optional<std::string> text_of(const Line& line) const;
  const std::filesystem::path& path_of(const Line& line) const { return files_.at(line.first).path; }

  // The whole text, as it would be once the patch for these edits is applied.
  std::string text(const passes::TextEdits& edits = {}) const;
  Patch patch(const passes::TextEdits& edits) const;

  // Edits that put the changed lines under `#ifdef macro`, and the old ones under `#else`. None if that cannot be done.
  passes::TextEdits guarded(const passes::TextEdits& edits, const std::string& macro) const;

 private:
  struct SavedFile {
    std::filesystem::path path;
    std::vector<std::string> lines;
    bool needs_utf8 = false;
  };

  // With offsets that count from the start of the line.
  std::map<Line, std::set<passes::TextEdit>> by_line(const passes::TextEdits& edits) const;
  std::size_t index_at(passes::Index offset) const;
  Line line_of(std::size_t index) const;
  std::size_t index_of(const Line& line) const { return indices_.lower_bound(line)->second; }

  std::vector<SavedFile> files_;
  std::vector<std::string> lines_;  // of the whole text
  std::vector<passes::Index> starts_;
  std::vector<passes::Origin> origins_;
  std::multimap<Line, std::size_t> indices_;  // where each was pasted
  passes::Outline outline_;
};

// The edits must not overlap.
std::string edited(std::string text, const std::set<passes::TextEdit>& edits);

}  // namespace clshrink
