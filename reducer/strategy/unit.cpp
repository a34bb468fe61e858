// Reduces a blow-up to a short unit and a count.
#include <fmt/format.h>

#include "oracle/base/errors.h"
#include "reducer/blow_up/repetition.h"
#include "reducer/reduction/reduction.h"
#include "reducer/strategy/blow_up_reducer.h"

namespace clshrink {

Rest repeat_unit(Reduction& reduction) {
  const Failure& failure = reduction.tester.failure();
  Reporter& reporter = reduction.reporter;
  const passes::Kernel input = reduction.best.kernel();
  if (failure.hot_spot().stack.empty()) {
    reporter.note(
        "The compiler's stack could not be sampled, so only the cost tells whether a smaller kernel has the same "
        "problem. The result may be expensive for another reason than the input.");
    return Rest::needed;
  }
  if (!reduction.has_macros_expanded || std::ranges::any_of(input.tokens, &passes::Token::kept)) return Rest::needed;

  const auto show = [&](std::size_t /*tokens*/, const std::string& activity) { reporter.show(activity); };
  BlowUpReducer reducer(reduction.tester, reduction.runner, reduction.passes, reduction.parser, show, reduction.stop);
  std::optional<Regrown> regrown =
      reducer.run(input, [&] { return reduction.was_hurried = reduction.hurry.stop_requested(); });
  // A huge array, say, or a huge function that is compiled whether it is called or not.
  if (regrown && regrown->law.rows.front().failed && reduction.best.offer(regrown->scaled.kernel, reduction.stop))
    return Rest::needed;
  const passes::Kernel repeated = regrown ? repeat(regrown->scaled) : input;
  if (!regrown || copies_in_all(regrown->scaled) == 1 || size_of(repeated) >= size_of(input)) {
    reporter.note("Could not build a compact reproducer. Falling back to removing code, which is slower.");
    if (const std::optional<passes::Kernel>& smaller = reducer.smallest_single_copy())
      reduction.best.offer(*smaller, reduction.stop);
    return Rest::needed;
  }
  if (!regrown->is_cured) reduction.tester.drop_cure();
  reduction.tester.allow_time_for(regrown->verdict.cost);
  reduction.best.save(repeated, reducer.text_of(regrown->scaled), regrown->verdict, std::move(regrown->law));
  Result& result = reduction.result();
  result.history.emplace_back(reduction.runner.builds(), result.after.tokens);
  result.cost = result.verdict.cost;
  drop_options(reduction);
  return Rest::needless;
}

}  // namespace clshrink
