#include "passes/fix/refactorings.h"
#include "passes/input/lexing.h"

namespace clshrink::passes {

using namespace clang;

Outline find_outline(const FindOutline& request) {
  Outline outline;
  with_program(request.text, as_costly(request.options), [&](const Program& program) {
    const UserSource source(program, request.text, request.options);
    for (const FunctionDecl* function : program.definitions()) {
      outline.functions.push_back({function->getNameAsString(), bytes_of(program, function->getSourceRange()),
                                   !make_static(source, function).edits().empty()});
    }
  });
  return outline;
}

std::vector<Origin> trace_lines(const TraceLines& request) {
  Source source{.text = request.text};
  for (const std::string& path : request.files) source.files.push_back({path});
  return origins_of_lines(source);
}

}  // namespace clshrink::passes
