// The whole reduction of a blow-up, with the real passes, on a model of a compiler.
#include <fmt/format.h>

#include <numeric>

#include "reducer/engine/blow_up/descent.h"
#include "reducer/engine/blow_up/repetition.h"
#include "reducer/engine/reduction/reduction.h"
#include "test/passes/kernels.h"
#include "test/reducer/engine/blow_up/model_compiler.h"
#include "test/support/catch.h"
#include "test/support/fixtures.h"

namespace clshrink::test {
namespace {

struct Reduced {
  Result result;
  std::string text;
  std::vector<std::size_t> sizes;  // on the status line
  // For each pass of the model, its share of the failure's cost. The model tells these itself, with no samples.
  std::vector<double> input_shares, shares;
};

// Sees each build, with what it has cost.
using Watcher = std::function<void(const std::string& source, const Cost& cost)>;

std::vector<double> shares_of(const std::string& text, const std::vector<ModelPass>& model, Resource resource) {
  std::vector<double> shares;
  for (const Cost& cost : ModelCompiler(model).exact_costs(text)) shares.push_back(amount_of(resource, cost));
  const double total = std::reduce(shares.begin(), shares.end());
  for (double& share : shares) share /= total;
  return shares;
}

// Also checks that the saved text crosses the limit on a new compiler.
Reduced reduce_on_model(const std::string& kernel, const std::vector<ModelPass>& model, const Watcher& watcher = {}) {
  const Folder folder;
  BuildSpec spec{.kernel = folder.write("k.cl", kernel), .blow_up = true};
  const Limits defaults{{8ULL << 30}, Seconds(600)};
  ModelCompiler compiler(model);
  Runner runner(
      [&](unsigned slot, const oracle::Build& build, const std::stop_token& stop) {
        oracle::Verdict verdict = compiler(slot, build, stop);
        if (watcher) watcher(build.source, verdict.cost);
        return verdict;
      },
      defaults);
  ParserClient passes;
  const auto ignore = [](const std::string& /*note*/) {};
  const Input input = read_input(spec, Reading::to_expand, passes, runner, {});
  ResultFolder out(folder / "out", spec, ignore);
  FailureTester tester(runner, learn_baseline(spec, input, SlowBar::users_word, defaults, runner, {}, {}), {});
  const Prepared prepared = prepare(input, spec.target, tester, passes, ignore, {});
  out.result().before = prepared.before;

  std::vector<std::size_t> sizes;
  Reporter reporter(out.result(), runner, tester, passes,
                    {[&](const Status& status) { sizes.push_back(status.tokens); }, ignore}, {});
  Best best(out, tester, passes, reporter, false);
  best.save_input(prepared.confirmed, input.source.text);
  Reduction reduction{best,
                      tester,
                      runner,
                      *prepared.tolerant_parser,
                      passes,
                      reporter,
                      out,
                      prepared,
                      false,
                      {},
                      std::chrono::steady_clock::time_point::max()};
  REQUIRE(descend_from_culprit(reduction) == Rest::needless);

  const std::string text = out.saved_text();
  const Resource resource = tester.failure().resource();
  const oracle::Verdict again = ModelCompiler(model)(0, {text, {}, spec.limits(defaults)}, {});
  CHECK(again.outcome == (resource == Resource::memory ? oracle::Outcome::memory : oracle::Outcome::time));
  return {out.result(), text, sizes, shares_of(kernel, model, resource), shares_of(text, model, resource)};
}

std::string lines(int count, const char* pattern) {
  std::string text;
  for (int line = 1; line <= count; ++line) text += fmt::format(fmt::runtime(pattern), line, line - 1) + '\n';
  return text;
}

// The sums are as much code as the remainders, and cheap.
const std::string two_kinds_of_work = "void sums(global int *p) {\n" + lines(40, "p[{0}] += p[{1}] + {0};") +
                                      "}\nvoid remainders(global int *p) {\n" + lines(40, "p[{0}] = p[{1}] % p[{0}];") +
                                      "}\nkernel void k(global int *p) {\n" +
                                      lines(25, "sums(p + {0}); remainders(p + {0});") + "}\n";

TEST_CASE("a runaway pass gives a short kernel, and a law that says so") {
  const bool is_memory = GENERATE(false, true);
  const Cost steep = is_memory ? Cost{{2000 << 20}, Seconds(8)} : Cost{{}, Seconds(40)};
  const auto [result, text, sizes, input_shares, shares] =
      reduce_on_model(two_kinds_of_work, {{"+", 1, {{}, Seconds(1)}}, {"%", 2, steep}});
  INFO(text);
  CHECK(result.verdict.outcome == (is_memory ? oracle::Outcome::memory : oracle::Outcome::time));
  CHECK(result.after.tokens < 150);
  CHECK(shares[1] > 0.95);
  CHECK(std::abs(exponent_of(result.law.value_or(GrowthLaw())).value_or(Exponent()).value - 2) < 0.4);
  CHECK(contains(in_words(result.law.value_or(GrowthLaw())), "runs away"));
  CHECK(std::ranges::is_sorted(sizes, std::greater()));
}

TEST_CASE("time that is spread over several passes keeps code for each, and is put down to sheer size") {
  const auto [result, text, sizes, input_shares, shares] =
      reduce_on_model(two_kinds_of_work, {{"+=", 1, {{}, Seconds(15)}}, {"%", 1, {{}, Seconds(15)}}});
  INFO(text);
  CHECK((contains(text, "+=") && contains(text, "%")));
  CHECK(std::abs(shares[0] - input_shares[0]) < 0.1);
  CHECK(result.after.tokens < 300);
  CHECK(contains(in_words(result.law.value_or(GrowthLaw())), "sheer size"));
}

TEST_CASE("a steep pass that the input hardly uses does not take the result over") {
  // Many small kernel functions, and most of the text is dead.
  const std::string kernel = lines(300, "int dead{0}(int x) {{ return x * {0} + x / {0} - {0}; }}") +
                             "void f(global int *p) {\n" + lines(10, "p[{0}] = p[{1}] % p[{0}];") + "}\n" +
                             lines(30, "kernel void k{0}(global int *p) {{ f(p); f(p + 1); f(p + 2); f(p + 3); }}");
  const auto [result, text, sizes, input_shares, shares] =
      reduce_on_model(kernel, {{"%", 1, {{}, Seconds(20)}}, {"%", 3, {{}, Seconds(300)}}});
  INFO(text);
  CHECK(input_shares[0] > 0.95);
  CHECK(shares[0] > 0.6);
  CHECK(result.after.tokens < 300);
  REQUIRE(result.history.size() > 1);
  CHECK(2 * result.history.front().second < result.before.tokens);
}

TEST_CASE("many kernels that are slow only in sum become copies of one") {
  const std::string body = lines(6, "p[{0}] = p[{1}] % p[{0}]; p[{1}] += p[{0}];");
  std::string library;
  for (int number = 0; number < 48; ++number)
    library += fmt::format("kernel void k{}(global int *p) {{ {} }}\n", number, body);
  // One large kernel function would be slow in the steep pass.
  const auto [result, text, sizes, input_shares, shares] = reduce_on_model(
      library, {{"%", 1, {{}, Seconds(40)}}, {"+=", 1, {{}, Seconds(40)}}, {"%", 3, {{}, Seconds(40000)}}});
  INFO(text);
  CHECK(contains(text, "#define PROGRAM(id)"));
  CHECK_FALSE(contains(with_one_program(text), "PROGRAM(2)"));
  CHECK(result.after.tokens < 250);
  CHECK(std::abs(shares[0] - input_shares[0]) < 0.3);
}

TEST_CASE("no build takes as long as an input that is far past the limit") {
  const std::string kernel =
      two_kinds_of_work + "kernel void other(global int *p) {\n" + lines(30, "p[{0}] += {0};") + "}\n";
  Seconds longest{};
  const auto watcher = [&](const std::string& source, const Cost& cost) {
    if (source != kernel) longest = std::max(longest, cost.cpu_time);
  };
  const Reduced reduced = reduce_on_model(kernel, {{"%", 1, {{}, Seconds(80)}}}, watcher);
  CHECK(reduced.result.after.tokens < 200);
  CHECK(longest < Seconds(30));
}

TEST_CASE("copies of a program get names of their own, also where the compiler has no __COUNTER__") {
  const long count = GENERATE(2, 7, 120, 1792);
  const passes::Dialect nvrtc{
      {.extension = ".cu",
       .command = {.compiler = passes::ToolkitCommand::Compiler::nvrtc, .reads_toolkit_headers = false}}};
  Scaled scaled{.kernel = cuda_kernel_of("extern \"C\" __attribute__((global)) void k(int *p) { *p = p[1]; }"),
                .count = count};
  scaled.weight = weigh(passes::Weigh{render(scaled.kernel), nvrtc});
  const passes::Kernel copies = with_knob(scaled);
  CHECK_FALSE(contains(render(copies).text, "__COUNTER__"));
  const passes::Weight all = weigh(passes::Weigh{render(copies), nvrtc});
  CHECK(all.faults.empty());
  CHECK(all.instructions == scaled.instructions());
}

TEST_CASE("a chain of functions that each call the next twice becomes its last link and a count") {
  const std::string kernel = "void f0(global int *p) { p[0] = p[1] % p[2] % p[3] % p[4] % p[5]; }\n" +
                             lines(8, "void f{0}(global int *p) {{ f{1}(p); f{1}(p + {0}); }}") +
                             "kernel void k(global int *p) { f8(p); }\n";
  const auto [result, text, sizes, input_shares, shares] = reduce_on_model(kernel, {{"%", 2, {{}, Seconds(20)}}});
  INFO(text);
  CHECK(result.after.tokens < 130);
}

}  // namespace
}  // namespace clshrink::test
