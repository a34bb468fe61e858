#include "reducer/engine/blow_up/state.h"

#include "reducer/engine/blow_up/measure/tuning.h"
#include "test/support/catch.h"

namespace clshrink::test {
namespace {

DescentState start_of(std::size_t tokens, double likeness) {
  Measured small{.scaled = {.form = Form::macros}, .score = likeness, .effort = tuned::small_build};
  small.scaled.kernel.tokens.resize(tokens);
  return {small};
}

TEST_CASE("a likeness that is only inherited does not outweigh half the tokens of a start that is alike") {
  const DescentState chain = start_of(550, 0.7);
  DescentState whole = start_of(1100, 0.6);
  whole.score = 0.9;
  CHECK(whole.promise() > chain.promise());
  whole.is_score_inherited = true;
  CHECK(whole.promise() < chain.promise());
  CHECK(whole.promise() > start_of(550, 0.55).promise());
  whole.small.score = 0.72;
  CHECK(whole.promise() > start_of(1000, 0.74).promise());
}

}  // namespace
}  // namespace clshrink::test
