#include "oracle/diagnose/macro_probe.h"

#include <fmt/core.h>
#include <re2/re2.h>

#include <boost/algorithm/string/replace.hpp>

namespace clshrink::oracle {

// An error, since -w hides messages; and a single one, since Clang stops after twenty.
std::string macro_probe(const std::vector<std::string>& names, std::string_view error) {
  // The preprocessor's own operators cannot be expanded bare, and its counters have no one value.
  static const RE2 identifier(R"([A-Za-z_]\w*)");
  static const RE2 special(R"(defined|_Pragma|__(?:has_|is_|VA_|building_module)\w*)"
                           R"(|__(?:FILE|FILE_NAME|BASE_FILE|LINE|COUNTER|INCLUDE_LEVEL|DATE|TIME|TIMESTAMP)__)");
  std::string probe = "#define CLSHRINK_QUOTE(x) #x\n#define CLSHRINK_VALUE(x) CLSHRINK_QUOTE(x)\n";
  std::string parts;
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (!RE2::FullMatch(names[i], identifier) || RE2::FullMatch(names[i], special)) continue;
    probe += fmt::format(
        "#ifdef {0}\n#define CLSHRINK_{1} \"@\" \"@{0}=\" CLSHRINK_VALUE({0})\n#else\n#define CLSHRINK_{1}\n#endif\n",
        names[i], i);
    parts += fmt::format(" \\\nCLSHRINK_{}", i);
  }
  return probe + fmt::format(fmt::runtime(error), R"("@" "@begin")" + parts + R"( "@" "@end")");
}

std::optional<std::map<std::string, std::string>> macros_in(std::string log) {
  boost::replace_all(log, "??", "@@");  // as nvcc prints it
  static const RE2 whole("@@begin(.*)@@end"), one(R"(@@(\w+)=([^@]*))");
  re2::StringPiece list;
  if (!RE2::PartialMatch(log, whole, &list)) return std::nullopt;
  std::map<std::string, std::string> macros;
  for (std::string name, value; RE2::FindAndConsume(&list, one, &name, &value);) macros[name] = value;
  return macros;
}

}  // namespace clshrink::oracle
