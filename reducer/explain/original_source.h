// The user's source as the result folder keeps it, and patches against it.
#pragma once

#include "reducer/result/saved_result.h"

namespace clshrink {

class ParserClient;

struct Patch {
  std::string diff;              // unified, for `patch -p1 --binary`
  std::filesystem::path folder;  // where it applies
  bool needs_utf8 = false;       // a file has an encoding that `patch` cannot take, and must be converted first
};

class OriginalSource {
 public:
  using Line = std::pair<std::size_t, unsigned>;  // a file of the result, and a line in it

  OriginalSource(const SavedResult& reduced, ParserClient& passes, const std::stop_token& stop);

  // Empty if Clang cannot parse the source.
  const passes::Outline& outline() const { return outline_; }
  Line line_at(passes::Index offset) const;
  // "blur.cl:3-5, 9; common.h:2"
  std::string in_words(const std::set<Line>& lines) const;

  // The whole text, as it would be once the patch for these edits is applied.
  std::string text(const passes::TextEdits& edits = {}) const;
  Patch patch(const passes::TextEdits& edits) const;

 private:
  std::string_view pasted_line(const Line& line) const;
  // With offsets that count from the start of the line.
  std::map<Line, std::set<passes::TextEdit>> by_line(const passes::TextEdits& edits) const;
  std::size_t index_at(passes::Index offset) const;
  Line line_of(std::size_t index) const;

  const SavedResult& reduced_;
  ParserClient& passes_;
  std::vector<std::string> lines_;  // of the whole text
  std::vector<passes::Index> starts_;
  std::vector<passes::Origin> origins_;
  passes::Outline outline_;
};

// The edits must not overlap.
std::string edited(std::string text, const std::set<passes::TextEdit>& edits);

}  // namespace clshrink
