// What `profile` asks of Clang. Offsets count the bytes of the request's text.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "passes/protocol/explain_requests.h"

namespace clshrink::passes {

// An estimate of the code that a compiler has to work on, once it has inlined the calls and unrolled the loops.
struct CodeMap {
  enum class Kind : std::uint8_t { function, loop, variable };

  // Something that the user wrote. All instances of a template share its places.
  struct Place {
    Kind kind = Kind::function;
    Index offset = 0;
    // Keeps a function out of line or a loop rolled, or takes the work out of a variable's initialiser. A place that
    // cannot be edited has none.
    TextEdits cure;
    TextEdits emptying;          // of a function's body
    Index body = Span::nowhere;  // of a function with no result: just past its '{'
    bool is_exported = false;    // a function that an offline compiler builds even if nothing calls it
  };

  struct Use {
    std::size_t part = 0;
    Index offset = 0;   // of the statement
    double copies = 1;  // calls, or unrolled trips
  };

  // One instance of a place.
  struct Part {
    std::size_t place = 0;
    std::string name;             // with its template arguments; for a loop, that of its function
    std::string condition;        // in a function's body, this holds only for instances with such template arguments
    std::map<Index, double> own;  // instructions, by the offset of their statement
    std::vector<Use> uses;
    double size = 0;  // in instructions, with all that it uses
  };

  std::vector<Place> places;
  std::vector<Part> parts;  // each after all that it uses
  // The parts that nothing uses. A source with no kernel function has the functions that nothing calls instead.
  std::vector<std::size_t> kernels, variables;
};

using MapCode = AboutText<CodeMap>;

CodeMap map_code(const MapCode& request);

}  // namespace clshrink::passes
