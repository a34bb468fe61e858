#include "reducer/reduction/prepare.h"

#include <fmt/format.h>

#include <algorithm>

#include "oracle/base/errors.h"
#include "reducer/input/parser_client.h"
#include "reducer/result/result_folder.h"

namespace clshrink {
namespace {

using passes::Preparation;

// As the user has them: the pasted text has directives of ours too.
std::size_t lines_in(const std::vector<passes::SourceFile>& files) {
  std::size_t lines = 0;
  for (const auto& [path, text] : files) lines += passes::split_lines(text).size();
  return lines;
}

// A huge kernel is slow to build, and mostly code that nothing calls. If it fails without that, a build is saved.
bool fails_after_first_cut(Prepared& prepared, const FailureTester& tester, const std::stop_token& stop) {
  constexpr std::size_t huge = 40'000;
  if (prepared.kernel.tokens.size() <= huge || tester.failure().policy().searches_by_cost) return false;
  const Search::Settings settings{.hints = tester.failure().hints(), .tries_probes = false};
  std::optional<Candidate> cut = Search(prepared.kernel, prepared.tolerant_parser->analyser(), settings).propose();
  const auto verdict = cut ? tester.try_variant(render(cut->kernel).text, tester.options(), stop) : std::nullopt;
  if (!verdict) return false;
  prepared.kernel = std::move(cut->kernel);
  prepared.verdict = *verdict;
  return true;
}

bool fails(Prepared& prepared, FailureTester& tester, const std::stop_token& stop) {
  const std::string text = render(prepared.kernel).text;
  std::optional<oracle::Verdict> verdict;
  if (tester.failure().limit_crossed()) verdict = tester.try_candidate(text, stop).shown;
  if (!verdict) {
    verdict = tester.confirm(text, stop);
    if (!verdict) return false;
    tester.drop_margin();
  }
  prepared.verdict = *verdict;
  return true;
}

}  // namespace

Search new_search(passes::Kernel kernel, TolerantParser& tolerant_parser, const Baseline& baseline) {
  return {std::move(kernel),
          tolerant_parser.analyser(),
          {baseline.failure->hints(), baseline.failure->policy().searches_by_cost}};
}

Speculator guess_from(Speculation& search, const FailureTester& tester) {
  return [&]() -> std::optional<oracle::Build> {
    const Candidate* candidate = search.guess();
    if (candidate == nullptr) return std::nullopt;
    return tester.build_of_candidate(render(candidate->kernel).text);
  };
}

Prepared prepare(const Input& input, const oracle::Target& target, FailureTester& tester, ParserClient& passes,
                 const TolerantParser::Warn& warn, const std::stop_token& stop) {
  for (const Preparation preparation : {Preparation::expanded, Preparation::tokens, Preparation::lines}) {
    auto reply = passes.ask(passes::Prepare{input.source, input.predefined, preparation}, stop);
    if (!reply) continue;
    if (!reply->refusal.empty()) throw BadInput(reply->refusal);
    Prepared prepared{.kernel = std::move(reply->kernel), .preparation = preparation};
    prepared.before = extent_of(prepared.kernel, input.source.text);
    prepared.before.lines = lines_in(input.source.files);
    prepared.tolerant_parser =
        std::make_unique<TolerantParser>(passes, prepared.kernel, input.predefined.options, warn, stop);
    // An offline compiler also compiles a plain function, which the vendor's driver would drop.
    if (std::holds_alternative<oracle::Ocloc>(target.compiler) ||
        std::holds_alternative<oracle::Command>(target.compiler))
      prepared.tolerant_parser->skip("plain-function");
    const bool is_confirmed = fails_after_first_cut(prepared, tester, stop);
    prepared.search =
        std::make_unique<Speculation>(new_search(prepared.kernel, *prepared.tolerant_parser, tester.baseline()));
    if (tester.failure().hot_spot().stack.empty()) tester.guess_with(guess_from(*prepared.search, tester));
    if (is_confirmed || fails(prepared, tester, stop)) return prepared;
    tester.guess_with({});
  }
  const oracle::Verdict& once = tester.failure().verdict();
  throw NoFailure(fmt::format("{} failed once ({}), but never again. If that was at a limit, set a lower one.",
                              input.source.files.front().path, to_string(once.signature)),
                  once);
}

}  // namespace clshrink
