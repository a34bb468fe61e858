// What `explain` and `report` ask of Clang. Places are byte offsets into the text of the request.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "passes/edit/kernel.h"
#include "passes/edit/options.h"

namespace clshrink::passes {

// A request that needs only a text and the way to read it.
template <class Answer>
struct AboutText {
  using Reply = Answer;
  std::string text;
  Options options;
};

struct TextEdit {
  Index offset = 0, length = 0;
  std::string text;
  auto operator<=>(const TextEdit&) const = default;
};
using TextEdits = std::vector<TextEdit>;

// The user's source.
struct Outline {
  struct Function {
    std::string name;
    Span bytes;
    bool lacks_definition = false;  // a C99 inline function that is called, and is defined nowhere else
  };

  std::vector<Function> functions;
};

using FindOutline = AboutText<Outline>;

// For each line of Source::text, from 1, the file and line that it came from.
struct TraceLines {
  using Reply = std::vector<Origin>;
  std::string text;
  std::vector<std::string> files;
};

// What is remarkable in a reduced kernel.
struct Traits {
  struct Construct {
    std::string name;  // never one of the user's
    Index offset = 0;
    TextEdits narrowing;  // make a wide division a narrow one; none if that cannot be done
  };
  static constexpr const char *recursion = "recursion", *division = "division", *wide_division = "64-bit division";

  std::vector<Construct> constructs;
};

using FindTraits = AboutText<Traits>;

struct Fragment {
  enum class Kind : std::uint8_t {
    common,  // white space, punctuation and OpenCL's own words
    number,
    string,
    function,
    type,
    variable,
    other_name,  // a label, a macro, or a word that neither OpenCL nor the kernel declares
  };
  Kind kind = Kind::common;
  std::string text;
};

// The whole text but its comments, cut up so that what is the user's own stands apart.
struct FindNames {
  using Reply = std::vector<Fragment>;
  std::string text;
  Options options;
  bool parses = true;  // false for a text that crashes Clang
};

Outline find_outline(const FindOutline& request);
std::vector<Origin> trace_lines(const TraceLines& request);
Traits find_traits(const FindTraits& request);
std::vector<Fragment> find_names(const FindNames& request);

}  // namespace clshrink::passes
