#include "oracle/base/text.h"

#include <re2/re2.h>

#include <algorithm>

#include "oracle/base/to_re2.h"

namespace clshrink {

std::string printable(std::string_view bytes) {
  static const RE2 good(R"(((?:[\t\n\x20-\x7e]|[\xc2-\xdf][\x80-\xbf])"
                        R"(|(?:\xe0[\xa0-\xbf]|[\xe1-\xec\xee][\x80-\xbf]|\xed[\x80-\x9f]|\xef[\x80-\xbe])[\x80-\xbf])"
                        R"(|\xef\xbf[\x80-\xbd])"  // XML forbids U+FFFE and U+FFFF
                        R"(|(?:\xf0[\x90-\xbf]|[\xf1-\xf3][\x80-\xbf]|\xf4[\x80-\x8f])[\x80-\xbf]{2})+))",
                        RE2::Latin1);
  static const RE2 dropped(R"(\x1b\[[0-9;]*[a-zA-Z]|[\x00\r])", RE2::Latin1);
  std::string text;
  for (re2::StringPiece rest = to_re2(bytes); !rest.empty();) {
    const char* start = rest.data();
    if (RE2::Consume(&rest, good)) {
      text.append(start, rest.data());
    } else if (!RE2::Consume(&rest, dropped)) {
      text += '?';
      rest.remove_prefix(1);
    }
  }
  return text;
}

std::string as_one_line(std::string_view bytes) {
  std::string line = printable(bytes);
  std::ranges::replace(line, '\n', ' ');
  return line;
}

std::string_view trim(std::string_view text) {
  constexpr std::string_view spaces = " \t\r\n";
  text.remove_prefix(std::min(text.find_first_not_of(spaces), text.size()));
  return text.substr(0, text.find_last_not_of(spaces) + 1);
}

std::string counted(std::size_t count, std::string_view thing) {
  return std::to_string(count) + ' ' + std::string(thing) + (count == 1 ? "" : "s");
}

std::vector<std::string_view> lines_of(std::string_view text) {
  std::vector<std::string_view> lines;
  while (!text.empty()) {
    const std::size_t end = std::min(text.find('\n'), text.size());
    if (const std::string_view line = trim(text.substr(0, end)); !line.empty()) lines.push_back(line);
    text.remove_prefix(std::min(end + 1, text.size()));
  }
  return lines;
}

}  // namespace clshrink
