#include <algorithm>

#include "test/passes/generator.h"
#include "test/passes/kernels.h"
#include "test/support/catch.h"

namespace clshrink::test {
namespace {

TEST_CASE("any change of any pass on a generated kernel parses, with and without its clean-up") {
  const unsigned seed = GENERATE(1U, 2U, 3U);
  const passes::Kernel kernel = kernel_of(Generator(seed).kernel(1));
  REQUIRE(faults_of(kernel).empty());
  const passes::Analysis analysis = analysis_of(kernel);
  REQUIRE(analysis.changes.size() > 50);

  std::set<std::uint64_t> seen;
  for (const passes::Change& change : analysis.changes) {
    for (const auto clean_up : {passes::CleanUp::yes, passes::CleanUp::no}) {
      passes::Draft draft(kernel, analysis.removable);
      if (!draft.add(change, clean_up) || !seen.insert(fingerprint(draft.apply())).second) continue;
      for (const std::string& fault : faults_of(draft.apply())) {
        if (fault.starts_with("error"))
          FAIL_CHECK("seed " << seed << ", " << change.pass << ": " << fault << '\n' << render(draft.apply()).text);
      }
    }
  }
}

TEST_CASE("a draft that is undone is as it was") {
  const passes::Kernel kernel = kernel_of(Generator(4).kernel(2));
  const passes::Analysis analysis = analysis_of(kernel);
  passes::Draft used(kernel, analysis.removable);
  const auto empty = used.mark();
  for (const passes::Change& change : analysis.changes) {
    passes::Draft fresh(kernel, analysis.removable);
    REQUIRE(used.add(change, passes::CleanUp::yes) == fresh.add(change, passes::CleanUp::yes));
    REQUIRE(fingerprint(used.apply()) == fingerprint(fresh.apply()));
    used.add(analysis.changes.back(), passes::CleanUp::no);
    used.undo(empty);
  }
}

TEST_CASE("tokens keep their origin and a unique identity through changes") {
  const passes::Kernel kernel = kernel_of(Generator(5).kernel(2));
  const passes::Analysis analysis = analysis_of(kernel);
  for (const passes::Change& change : analysis.changes) {
    passes::Draft draft(kernel, analysis.removable);
    draft.add(change, passes::CleanUp::yes);
    std::set<passes::Index> ids;
    REQUIRE(std::ranges::all_of(draft.apply().tokens, [&](const passes::Token& token) {
      const bool is_old = token.id < kernel.next_id;
      return ids.insert(token.id).second && (!is_old || (token.text == kernel.tokens[token.id].text &&
                                                         token.origin == kernel.tokens[token.id].origin));
    }));
  }
}

}  // namespace
}  // namespace clshrink::test
