#include "reducer/engine/problem/problem.h"

#include "oracle/capture_layer/protocol.h"
#include "oracle/compilers/command.h"
#include "reducer/support/storage/files.h"

namespace clshrink {

oracle::Target target_for_fixes(oracle::Target target) {
  Argv words = target.compiler->users_words();
  if (words.empty() || target.takes_options()) return target;
  words.emplace_back("{options}");
  target.compiler = oracle::Command(words, target.compiler->users_folder());
  return target;
}

Problem problem_of(const BuildSpec& spec, Runner& runner, ParserClient& passes, const std::stop_token& stop) {
  const Input input = read_input(spec, Reading::to_expand, passes, runner, stop);
  std::vector<OriginalSource::File> files;
  for (const passes::SourceFile& file : input.source.files) files.push_back({file.path, file.path});
  const passes::Options options = with_macros(input.predefined);
  return {.spec = spec,
          .source = {files, input.source.text, options, passes, stop},
          .parse_options = options,
          .facts = runner.facts(stop),
          .default_limits = runner.default_limits(stop),
          .input = input};
}

Problem problem_of(const SavedResult& reduced, ParserClient& passes, const std::stop_token& stop) {
  const Result& result = reduced.result;
  refuse_damaged_input(reduced.folder, result);
  std::vector<OriginalSource::File> files;
  for (const std::string& path : result.files)
    files.push_back({path, reduced.folder / input_copy(result, files.size())});
  const passes::Options options = with_macros(result.predefined);
  Problem problem{.spec = result.spec,
                  .source = {files, read_file(reduced.folder / result_file::whole_input), options, passes, stop},
                  .parse_options = options,
                  .facts = result.facts,
                  .default_limits = result.default_limits,
                  .rate = reduced.rate()};
  problem.spec.blow_up = reduced.failure()->limit_crossed().has_value();
  if (result.spec.target.check)
    problem.launch_files = {reduced.folder / result_file::launch / oracle::capture::launch_file};
  const bool tells_nothing = reduced.is_edited || (!result.is_cut() && result.status != Result::Status::finished);
  for (const Origin& origin : tells_nothing ? std::vector<Origin>() : read_origins(reduced.folder)) {
    if (origin.line != 0 && origin.code.find_first_not_of("{}(); \\") != std::string::npos)
      problem.surviving_lines.insert({origin.file, origin.line});
  }
  return problem;
}

}  // namespace clshrink
