#include <re2/re2.h>

#include <cctype>

#include "oracle/base/text.h"
#include "oracle/base/to_re2.h"
#include "oracle/diagnose/log_parser.h"

namespace clshrink::oracle {
namespace {

constexpr std::size_t longest_gist = 240;

struct Substitution {
  RE2 pattern;
  const char* replacement;
};

// Messages whose identifying part is known. The first pattern that matches gives the whole normalised message.
const Substitution known_forms[] = {
    {R"(([\w.+-]+:\d+): .*?( \[.*\])?: Assertion [`'"](.*)['"] failed)", R"(assertion `\3` failed in \1\2)"},
    {R"(([\w.+-]+:\d+): .*Assertion [`'"](.*)['"] failed)", R"(assertion `\2` failed in \1)"},
    {R"(Assertion failed: (.*), file (?:.*[/\\])?([^/\\]+), line (\d+))", R"(assertion `\1` failed in \2:\3)"},
    {R"((UNREACHABLE executed at )(?:.*[/\\])?([^/\\]+:\d+))", R"(\1\2)"},
    {R"(panicked at (?:'.*', )?(?:\S*/)?([\w-]+/[\w-]+\.rs:\d+))", R"(panic in \1)"},
    {R"(Cannot select: (?:(?:0x[0-9a-fA-F]+|t\d+): )?(\S+ = (?:<<[^>]*>>|[\w:]+)))", R"(Cannot select: \1)"},
    {R"(((?:cannot|unable to) [\w ]+): .*?\b(G_[A-Z0-9_]+)(?:.*?(\(@llvm\.[\w.]+\)))?)", R"(\1: \2\3)"},
    {R"(((?:Undefined external symbol|Unresolved extern function|undefined (?:reference to|(?:hidden )?symbol:?))"
     R"(|Cannot find symbol|unsupported call to function) [`'"]?[\w.$]+['"]?))",
     R"(\1)"},
};

// Applied in order to any other message.
const Substitution erasures[] = {
    {R"( <Spelling=.*?\d>)", ""},
    {R"(\bIn file \S*/(\S+):\d+)", R"(in \1:)"},  // the compiler's own file, as Mesa gives it
    {R"( called by kernel(?:s|\(s\))?:?(?: ?,? ?(?:and )?'[^']*')+)", ""},
    {R"('_'(?:(?:, | and )'_')+)", "'_'"},  // so that any of the names can be cut
    {R"((?:\b[A-Za-z]:)?[\w.~+-]*(?:[/\\][\w.~+-]+){2,}|[\w./\\-]+\.(?:cl|bc|ll|ptx|spv|o|so|tmp)\b)", "FILE"},
    {R"((?:FILE|<\w+>)(?::\d+)+:? ?)", ""},
    {R"(^(?:(?:LLVM ERROR|(?:fatal )?[Ee]rror|error in backend): *)+)", ""},
    {R"(\bin function \S+ [^:]*\): )", ""},
    {R"( ?\(?\b(?:[Ii]n|on|for|of) (?:function|kernel):? +[`'"]?@?[\w.$]+['"]?\)?)", ""},
    {R"(\b((?:[Ff]unction|[Kk]ernel|[Vv]ariable) )[`'"][^'"]*['"])", R"(\1'_')"},
    {R"((address space) in \w+$)", R"(\1)"},
    {R"([%@](llvm\.))", R"(\1)"},
    {R"([%@][\w.$]+|\bssa_\d+)", "_"},
    {R"(\b(?:0x[0-9a-fA-F]+|t?\d+(?:\.\d+)*(?:[kKMG]i?B?)?)\b)", "N"},
    {R"(\s+)", " "},
};

bool has_word(std::string_view source, std::string_view word) {
  const auto is_letter = [&](std::size_t at) {
    return at < source.size() && (std::isalnum(static_cast<unsigned char>(source[at])) != 0 || source[at] == '_');
  };
  for (auto at = source.find(word); at != std::string_view::npos; at = source.find(word, at + 1))
    if (!is_letter(at - 1) && !is_letter(at + word.size())) return true;
  return false;
}

std::string without_quoted_names(std::string_view message, std::string_view source) {
  static const RE2 quoted(R"(([`'"][A-Za-z_]\w*['"]))");
  return replace_matches(message, quoted, [&](const std::string& name) {
    return has_word(source, name.substr(1, name.size() - 2)) ? "'_'" : name;
  });
}

}  // namespace

std::string normalise_message(std::string_view message, std::string_view source) {
  std::string gist;
  for (const Substitution& form : known_forms)
    if (RE2::Extract(to_re2(message), form.pattern, form.replacement, &gist)) return gist;
  gist = without_quoted_names(message, source);
  for (const Substitution& erasure : erasures) RE2::GlobalReplace(&gist, erasure.pattern, erasure.replacement);
  return printable(trim(gist).substr(0, longest_gist));
}

}  // namespace clshrink::oracle
