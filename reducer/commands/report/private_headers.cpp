// A reduced kernel may still need a header that is not public: one that the command forces on it, one that only the
// compiler finds, or one that an edit or an earlier version has left. Its names can be hidden only once it is pasted
// in.
#include <fmt/format.h>
#include <re2/re2.h>

#include <boost/algorithm/string.hpp>

#include "reducer/commands/report/anonymise.h"
#include "reducer/engine/input/parser_client.h"
#include "reducer/support/storage/files.h"

namespace clshrink {
namespace {

std::string path_of(const BuildWord::Part& part, const SavedResult& reduced) {
  return reduced.result.spec.target.compiler->users_folder() / part.text;
}

// Wherever else a compiler may look. A path that is no folder does no harm.
Argv further_folders(const BuildWords& words, const SavedResult& reduced) {
  Argv folders;
  for (const BuildWord& word : words)
    for (const BuildWord::Part& part : word.parts)
      if (part.kind == BuildWord::Part::Kind::file) folders.push_back(path_of(part, reduced));
  for (const char* variable : {"CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH"}) {
    Argv listed;
    if (const char* value = std::getenv(variable)) boost::split(listed, value, boost::is_any_of(":"));
    folders.insert(folders.end(), listed.begin(), listed.end());
  }
  folders.insert(folders.end(), {"/usr/local/include", "/usr/include"});
  std::erase(folders, "");
  return folders;
}

}  // namespace

std::map<std::size_t, std::string> headers_named_by(const BuildWords& words, const SavedResult& reduced) {
  static const RE2 header(R"(\.(h|hh|hpp|hxx|cuh|clh|inc|inl)$)", RE2::Latin1);
  std::map<std::size_t, std::string> headers;
  for (const BuildWord& word : words)
    for (const BuildWord::Part& part : word.parts)
      if (word.option && part.kind == BuildWord::Part::Kind::file && RE2::PartialMatch(part.text, header))
        headers[*word.option] = path_of(part, reduced);
  return headers;
}

PastedKernel with_private_headers(const SavedResult& reduced, const BuildWords& words, const Argv& forced,
                                  ParserClient& passes, const std::stop_token& stop) {
  PastedKernel pasted{reduced.kernel};
  if (forced.empty() && reduced.kernel.find("include") == std::string::npos) return pasted;
  passes::Read request{absolute_path(reduced.folder / reduced.result.kernel_file()), reduced.result.predefined};
  passes::Options& options = request.predefined.options;
  options.forced_headers = forced;
  passes::Source source = passes.ask(request, stop).value_or(passes::Source{});
  if (!source.missing_headers.empty()) {
    std::ranges::move(further_folders(words, reduced), std::back_inserter(options.include_folders));
    source = passes.ask(request, stop).value_or(source);
  }
  for (const std::string& header : source.missing_headers) {
    pasted.warnings.push_back(fmt::format(
        "The reduced kernel includes {}, which clshrink cannot find. Its names stay if the failure needs them, and the "
        "vendor then needs a copy. To hide them, reduce again with its folder in --options=-IFOLDER.",
        header));
  }
  if (source.files.size() < 2) return pasted;
  pasted.warnings.push_back(fmt::format(
      "The reduced kernel needs {}, which is not the toolkit's. The report holds all of its code, under new names.",
      source.files[1].path));
  pasted.text = source.text;
  RE2::GlobalReplace(&pasted.text, RE2(R"((?m)^#(line)? \d+ .*\n)", RE2::Latin1), "");
  return pasted;
}

}  // namespace clshrink
