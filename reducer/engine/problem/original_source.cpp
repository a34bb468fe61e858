#include "reducer/engine/problem/original_source.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>

#include <utility>
#include "oracle/base/shell_words.h"
#include "oracle/base/text.h"
#include "oracle/capture_layer/protocol.h"
#include "reducer/engine/input/input.h"
#include "reducer/engine/input/parser_client.h"
#include "reducer/support/storage/files.h"

namespace clshrink {
namespace {

namespace fs = std::filesystem;
using passes::TextEdit;
using Lines = std::vector<std::string>;

Lines split_lines(const std::string& text) {
  const std::vector<std::string_view> lines = passes::split_lines(text);
  return {lines.begin(), lines.end()};
}

// To `patch`, a carriage return ends no line.
Lines lines_for_patch(const std::string& text) {
  Lines lines;
  for (std::size_t begin = 0, end = 0; begin < text.size(); begin = end) {
    end = std::min(text.find('\n', begin), text.size() - 1) + 1;
    lines.push_back(text.substr(begin, end - begin));
  }
  return lines;
}

// Edits are made for the line as it was pasted. An older release pasted it in another encoding than the file's.
std::string edited_as_saved(const std::string& saved, std::string_view pasted, const std::set<TextEdit>& edits) {
  const auto content_of = [](std::string_view line) { return line.substr(0, line.find_first_of("\r\n")); };
  const std::string_view content = content_of(saved);
  const bool loses_end = edits.rbegin()->offset + edits.rbegin()->length > content_of(pasted).size();
  std::string line =
      edited(std::string(content.size() == content_of(pasted).size() ? content : content_of(pasted)), edits);
  if (saved.ends_with("\r\n")) RE2::GlobalReplace(&line, RE2("\r?\n", RE2::Latin1), "\r\n");
  return loses_end ? line : line + saved.substr(content.size());
}

std::string marked(char mark, const std::string& line) {
  return mark + line + (line.ends_with('\n') ? "" : "\n\\ No newline at end of file\n");
}

// `changed` has the new text for some of the lines, by index.
std::string hunks(const Lines& lines, const std::map<std::size_t, std::string>& changed) {
  constexpr std::size_t context = 3;
  std::string diff;
  std::size_t added_before = 0;
  for (auto next = changed.begin(); next != changed.end();) {
    const std::size_t begin = next->first - std::min(next->first, context);
    std::size_t end = next->first + 1 + context;
    for (; next != changed.end() && next->first <= end + context; ++next) end = next->first + 1 + context;
    end = std::min(end, lines.size());
    std::string body, added;  // the new lines of a run follow all of its old ones
    std::size_t count = 0;
    for (std::size_t at = begin; at < end; ++at) {
      const Lines now = changed.contains(at) ? lines_for_patch(changed.at(at)) : Lines{lines[at]};
      const bool stays = std::ranges::count(now, lines[at]) == 1;
      if (!stays) body += marked('-', lines[at]);
      for (const std::string& line : now) {
        if (stays && line == lines[at]) {
          body += std::exchange(added, "") + marked(' ', line);
        } else {
          added += marked('+', line);
        }
      }
      count += now.size();
    }
    body += added;
    diff += fmt::format("@@ -{},{} +{},{} @@\n{}", begin + 1, end - begin, begin + 1 + added_before, count, body);
    added_before += count - (end - begin);
  }
  return diff;
}

// `now` has the new text for each of the compiler's lines, which a carriage return can end too.
std::string diff_of(const Lines& saved, const Lines& now) {
  Lines lines;
  std::map<std::size_t, std::string> changed;
  std::string before, after;
  for (std::size_t at = 0; at < saved.size(); ++at) {
    before += saved[at];
    after += now[at];
    if (!before.ends_with('\n') && at + 1 < saved.size()) continue;
    if (after != before) changed[lines.size()] = after;
    lines.push_back(std::exchange(before, ""));
    after.clear();
  }
  return hunks(lines, changed);
}

}  // namespace

std::string edited(std::string text, const std::set<TextEdit>& edits) {
  for (auto edit = edits.rbegin(); edit != edits.rend(); ++edit) text.replace(edit->offset, edit->length, edit->text);
  return text;
}

std::string Patch::how(const fs::path& file) const {
  const bool is_captured = fs::exists(folder / oracle::capture::record_file);
  const std::string command = shell_quote({"patch", "-p1", "--binary", "-d", folder, "-i", absolute_path(file)});
  if (is_captured)
    return "Make the same change in your program's own source. This patches only the captured copy: " + command;
  return needs_utf8 ? "Save your files as UTF-8 with LF, then: " + command : command;
}

Lines Patch::preview() const {
  constexpr std::size_t max_shown = 8;
  Lines shown;
  if (lines > max_shown) return shown;
  for (const std::string_view line : passes::split_lines(diff)) {
    const bool is_header = line.starts_with("--- a/") || line.starts_with("+++ b/");
    if (!is_header && (line.starts_with('+') || line.starts_with('-')))
      shown.push_back("    " + std::string(trim(line)));
  }
  return shown;
}

OriginalSource::OriginalSource(const std::vector<File>& files, const std::string& whole, const passes::Options& options,
                               ParserClient& passes, const std::stop_token& stop)
    : lines_(split_lines(whole)), starts_{0} {
  std::vector<std::string> paths;
  for (const auto& [path, copy] : files) {
    std::string text = passes.ask_or_empty(passes::Decode{fs::absolute(copy)}, stop);
    // `patch` takes neither UTF-16 nor lines that end in CR alone.
    if (text.find('\n') == std::string::npos) std::ranges::replace(text, '\r', '\n');
    const bool needs_utf8 = text != read_file(copy);
    if (needs_utf8) std::erase(text, '\r');
    // It also refuses a symbolic link.
    std::error_code ignored;
    const fs::path target =
        fs::is_symlink(paths.emplace_back(path), ignored) ? fs::weakly_canonical(path) : fs::path(path);
    files_.push_back({target, split_lines(text), needs_utf8});
  }
  origins_ = passes.ask_or_empty(passes::TraceLines{whole, paths}, stop);
  outline_ = passes.ask_or_empty(passes::FindOutline{whole, options}, stop);
  for (std::size_t index = 0; index < lines_.size(); ++index) {
    starts_.push_back(starts_.back() + static_cast<passes::Index>(lines_[index].size()));
    indices_.emplace(line_of(index), index);
    const auto [file, line] = line_of(index);
    if (line > 0 && !trim(lines_[index]).empty() && !lines_[index].starts_with('#') &&
        !lines_[index].ends_with(name_expression_mark) && line > files_.at(file).lines.size())
      throw BadInput(fmt::format("{} is damaged: it has lost lines since it was read.", files[file].copy.string()));
  }
}

std::size_t OriginalSource::index_at(passes::Index offset) const {
  return static_cast<std::size_t>(std::upper_bound(starts_.begin() + 1, starts_.end() - 1, offset) - starts_.begin() -
                                  1);
}

OriginalSource::Line OriginalSource::line_of(std::size_t index) const {
  return index + 1 < origins_.size() ? Line{origins_[index + 1].file, origins_[index + 1].line} : Line{};
}

OriginalSource::Line OriginalSource::line_at(passes::Index offset) const { return line_of(index_at(offset)); }

std::set<OriginalSource::Line> OriginalSource::lines_within(const passes::Outline::Function& function,
                                                            const std::set<Line>& lines) const {
  const Line first = line_at(function.bytes.begin), last = line_at(function.bytes.end);
  return first <= last ? std::set(lines.lower_bound(first), lines.upper_bound(last)) : std::set<Line>();
}

std::string OriginalSource::in_words(const std::set<Line>& lines) const {
  std::string words;
  std::optional<std::size_t> last_file;
  for (const auto& [file, line] : lines) {
    if (line == 0) continue;
    if (line > 1 && lines.contains({file, line - 1})) {
      if (!lines.contains({file, line + 1})) words += fmt::format("-{}", line);
    } else if (last_file == file) {
      words += fmt::format(", {}", line);
    } else {
      words += fmt::format("{}{}:{}", last_file ? "; " : "", files_.at(file).path.filename().string(), line);
    }
    last_file = file;
  }
  return words;
}

std::optional<std::string> OriginalSource::text_of(const Line& line) const {
  const Lines& lines = files_.at(line.first).lines;
  if (line.second == 0 || line.second > lines.size()) return std::nullopt;
  return lines[line.second - 1].substr(0, lines[line.second - 1].find_first_of("\r\n"));
}

std::map<OriginalSource::Line, std::set<TextEdit>> OriginalSource::by_line(const passes::TextEdits& edits) const {
  std::map<Line, std::set<TextEdit>> found;
  for (const auto& [offset, length, text] : edits)
    found[line_at(offset)].insert({offset - starts_[index_at(offset)], length, text});
  return found;
}

std::string OriginalSource::text(const passes::TextEdits& edits) const {
  const auto changes = by_line(edits);
  std::string whole;
  // A header that is included twice changes in both places.
  for (std::size_t index = 0; index < lines_.size(); ++index) {
    const auto change = changes.find(line_of(index));
    whole += change == changes.end() ? lines_[index] : edited(lines_[index], change->second);
  }
  return whole;
}

Patch OriginalSource::patch(const passes::TextEdits& edits) const {
  std::map<std::size_t, std::map<std::size_t, std::set<TextEdit>>> files;
  for (const auto& [line, changes] : by_line(edits)) files[line.first][line.second - 1] = changes;

  Patch patch{.folder = files_.at(files.begin()->first).path.parent_path()};
  for (const auto& [file, changes] : files)
    while (!is_within(files_.at(file).path, patch.folder)) patch.folder = patch.folder.parent_path();
  for (const auto& [file, changes] : files) {
    const auto& [path, saved, needs_utf8] = files_[file];
    patch.needs_utf8 |= needs_utf8;
    Lines now = saved;
    for (const auto& [index, line_edits] : changes)
      now.at(index) = edited_as_saved(saved[index], lines_[index_of({file, index + 1})], line_edits);
    const std::string name = path.lexically_relative(patch.folder), diff = diff_of(saved, now);
    patch.diff += fmt::format("--- a/{0}\t\n+++ b/{0}\t\n{1}", name, diff);
    patch.lines += std::ranges::count_if(lines_for_patch(diff),
                                         [](const std::string& line) { return line[0] == '+' || line[0] == '-'; });
    for (const std::string& line : now) patch.files[name] += line;
  }
  return patch;
}

passes::TextEdits OriginalSource::guarded(const passes::TextEdits& edits, const std::string& macro) const {
  static const RE2 unsafe(
      R"(\\\s*$|/\*(?:[^*]|\*+[^*/])*$|^(?:[^/]|/[^*])*\*/|(?m:^\s*#\s*(?:if|el|endif))|^\xEF\xBB\xBF)", RE2::Latin1);
  const auto changes = by_line(edits);
  passes::TextEdits guards;
  for (auto change = changes.begin(); change != changes.end();) {
    const std::size_t first = index_of(change->first);
    std::size_t end = first;
    std::string now, before;
    for (; change != changes.end() && index_of(change->first) == end; ++change, ++end) {
      now += edited(lines_[end], change->second);
      before += lines_[end];
    }
    const bool continues_a_line = first > 0 && trim(lines_[first - 1]).ends_with('\\');
    if (continues_a_line || RE2::PartialMatch(now, unsafe) || RE2::PartialMatch(before, unsafe)) return {};
    if (now.ends_with('\n' + before)) {
      guards.push_back(
          {starts_[first], 0, fmt::format("#ifdef {}\n{}#endif\n", macro, now.substr(0, now.size() - before.size()))});
      continue;
    }
    const auto last_size =
        static_cast<passes::Index>(std::min(lines_[end - 1].find_first_of("\r\n"), lines_[end - 1].size()));
    guards.push_back(
        {starts_[first], 0, fmt::format("#ifdef {}\n{}{}#else\n", macro, now, now.ends_with('\n') ? "" : "\n")});
    guards.push_back({starts_[end - 1] + last_size, 0, "\n#endif"});
  }
  return guards;
}

}  // namespace clshrink
