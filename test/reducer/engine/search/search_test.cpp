// The search, with the real passes and an oracle that is a plain function.
#include "reducer/engine/search/search.h"

#include <algorithm>

#include <fmt/core.h>
#include "test/passes/generator.h"
#include "test/passes/kernels.h"
#include "test/simulator/planted_failure.h"
#include "test/support/catch.h"
#include "test/support/fixtures.h"

namespace clshrink::test {
namespace {

using passes::Kernel;
using Run = Simulation;

Run search(const std::string& source, const std::function<bool(const std::string&)>& fails,
           Search::Settings settings = {.is_quick = true}, unsigned jobs = 1, const passes::Dialect& dialect = {}) {
  const auto text_fails = [&](const Kernel& kernel) { return fails(spaced(kernel)); };
  return simulate(kernel_of(source), text_fails, std::move(settings), jobs, dialect);
}

// Many kernels, one of which has the statement.
std::string haystack(const std::string& needle) {
  std::string text;
  for (int number = 0; number < 12; ++number) {
    text += "kernel void k" + std::to_string(number) +
            "(global int *p, int n) { int x = p[n] * 3; if (x > n) { p[1] = min(x, n); ";
    text += (number == 7 ? needle : "") + " } p[2] = x; }\n";
  }
  return text;
}

bool has_atomic(const std::string& text) { return contains(text, "atomic_xchg"); }

TEST_CASE("leftovers go without a build, and the code stays") {
  const Kernel kernel = kernel_of(
      "typedef int unused; kernel void k(global int *p) { { } ; for (int i = 0; i < 4; i++) { p[i] = (p[1]); } }");
  CHECK(spaced(without_leftovers(kernel, analyser_for())) ==
        spaced("kernel void k(global int *p) { for (int i = 0; i < 4; i++) p[i] = p[1]; }"));
  const Kernel idle = kernel_of(
      "kernel void e() {} void f(int a) {} kernel void k(global int *p, int a) { a = a; f(a); *p = 1 ? a : 2; }");
  CHECK(spaced(without_leftovers(idle, analyser_for())) == spaced("kernel void k(global int *p, int a) { *p = a; }"));
  const std::string busy =
      "void f(int a) {} __attribute__((noinline)) void g() {}"
      "kernel void k(global float *p, int a) { volatile int b = a; b = b; f(a++); g(); *p = (1 ? a : 2.0f) / 2; }";
  const std::string kept = spaced(without_leftovers(kernel_of(busy), analyser_for()));
  for (const char* code : {"b = b;", "a++", "g();", "1 ? a : 2.0f"}) CHECK(contains(kept, spaced(code)));
}

TEST_CASE("the built-ins are tried by themselves first, and those that the compiler hints at before the rest") {
  const std::string source = haystack("atomic_xchg(p, x + 1);");
  const std::string all = search(source, has_atomic).built.front();
  CHECK((has_atomic(all) && contains(all, "min") && !contains(all, "if")));
  CHECK(search(source, has_atomic, {.hints = "Cannot select: AtomicSwap"}).built.front() ==
        spaced("kernel void k(global int *v1, int v2) { *v1 = atomic_xchg(v1, v2); }"));
}

TEST_CASE("a probe that misses costs one build, and changes nothing else") {
  const auto fails = [](const std::string& text) { return contains(text, "^="); };
  std::vector<std::string> built = search(haystack("p[n] ^= x;"), fails).built;
  built.erase(built.begin());
  CHECK(built == search(haystack("p[n] ^= x;"), fails, {.tries_probes = false, .is_quick = true}).built);
}

TEST_CASE("a candidate that leaves the guilty call for the optimiser to drop is seldom built") {
  const auto is_wasted = [](const std::string& text) {
    const Kernel kernel = kernel_of(text);
    return std::ranges::any_of(analysis_of(kernel).optimised_away, [&](passes::Span span) {
      return std::any_of(&kernel.tokens[span.begin], &kernel.tokens[span.end],
                         [](const auto& token) { return token.text == "clz"; });
    });
  };
  const auto fails = [&](const std::string& text) { return contains(text, "clz") && !is_wasted(text); };
  // In C++, any change may be invalid, and a group is repaired in another way.
  const passes::Dialect dialect{{.flags = {GENERATE("-cl-std=CL1.2", "-cl-std=CLC++")}}};
  const Run run =
      search(haystack("p[3] = clz(x);"), fails, {.hints = "clz", .tries_probes = false, .is_quick = true}, 1, dialect);
  CHECK(run.best.tokens.size() <= 12);
  CHECK(std::ranges::count_if(run.built, is_wasted) <= 1);
}

TEST_CASE("one guilty call is found among many kernels, in few builds") {
  const Run run = search(haystack("atomic_xchg(p, x + 1);"), has_atomic, {.tries_probes = false, .is_quick = true});
  CHECK(run.best.tokens.size() <= 17);
  CHECK(run.built.size() <= 25);
}

TEST_CASE("a hint from the compiler saves builds") {
  const std::string source = haystack("atomic_xchg(p, x + 1);");
  CHECK(search(source, has_atomic, {.hints = "Cannot select: AtomicSwap", .tries_probes = false}).built.size() <
        search(source, has_atomic, {.tries_probes = false}).built.size());
}

TEST_CASE("two statements that are needed together both stay") {
  const auto fails = [](const std::string& text) { return has_atomic(text) && contains(text, "barrier"); };
  const Run run = search(haystack("barrier(1); p[3] = n; atomic_xchg(p, x + 1);"), fails);
  CHECK(fails(spaced(run.best)));
  CHECK(run.best.tokens.size() <= 22);
}

TEST_CASE("with many jobs, a failure that needs 4 of 60 statements takes far fewer rounds") {
  std::string source = "kernel void k(global int *p) {\n";
  for (int at = 0; at < 60; ++at) source += fmt::format("p[{}] = {};\n", at, 100 + at);
  const auto fails = [](const std::string& text) {
    return contains(text, "107") && contains(text, "121") && contains(text, "122") && contains(text, "153");
  };
  const Run alone = search(source + "}", fails, {}), together = search(source + "}", fails, {}, 16);
  CHECK(together.best.tokens.size() == alone.best.tokens.size());
  CHECK(4 * together.rounds <= alone.rounds);
}

TEST_CASE("winners that do not fail together are not merged") {
  std::string source = "kernel void k(global int *p) {\n";
  for (int at = 0; at < 24; ++at) source += fmt::format("p[{}] %= 3;\n", at);
  const auto fails = [](const std::string& text) { return std::ranges::count(text, '%') >= 9; };
  CHECK(std::ranges::count(spaced(search(source + "}", fails, {.is_quick = true}, 8).best), '%') == 9);
}

TEST_CASE("a finished result is 1-minimal and a fixpoint, however badly the search is tuned") {
  const unsigned seed = GENERATE(range(0U, PlantedFailure::kinds));
  const unsigned jobs = seed % 2 == 0 ? 1 : 4;
  Search::Settings settings;
  if (seed % 3 == 0) settings.tuning = {.first_unknown_needs = 50, .learning_rate = 0, .min_gain = 20};
  const Kernel kernel = kernel_of(Generator(seed).kernel(1));
  const PlantedFailure fails(kernel, seed);
  const Kernel best = simulate(kernel, fails, settings, jobs).best;
  INFO(spaced(best));
  REQUIRE(fails(best));
  CHECK(spaced(simulate(best, fails, settings, jobs).best) == spaced(best));

  const Analysed base = analyser_for()(best, passes::Granularity::tokens);
  CHECK(std::ranges::count(base.analysis.changes, "printed-lines", &passes::Change::pass) ==
        std::ranges::count_if(passes::split_lines(lay_out(passes::LayOut{best})),
                              [](std::string_view line) { return line != "\n"; }));
  for (const passes::Change& change : base.analysis.changes) {
    const Candidate candidate = base.apply(std::vector<Step>{{&change}});
    CHECK_FALSE((size_of(candidate.kernel) < size_of(best) && base.validator(candidate) && fails(candidate.kernel)));
  }
}

TEST_CASE("only the overload that is called stays") {
  std::string source;
  for (const std::string type : {"int", "float", "float4"})
    source +=
        fmt::format("__attribute__((overloadable)) {0} f({0} x) {{ return x + {1}; }}\n", type, 4240 + type.size());
  source += "kernel void k(global float *p) { *p = f(*p); }";
  const std::string best = spaced(search(source, [](const std::string& text) { return contains(text, "4245"); }).best);
  CHECK_FALSE((contains(best, "4243") || contains(best, "4246")));
}

TEST_CASE("namespaces, templates, classes and lambdas go where the failure does not need them") {
  const std::string source = R"(
    namespace shapes { namespace {
    struct Base { int id; };
    template <typename T, int N> class Grid : public Base {
      T width;
     public:
      explicit Grid(T w) : width(w) {}
      T operator+(T other) const { return width + other; }
      T row(T i) const { return popcount(i) / N; }
      T column(T i) const;
    };
    template <typename T, int N> T Grid<T, N>::column(T i) const { return i % width; }
    template <typename T> T twice(T x) { return x + x; }
    } }
    using namespace shapes;
    kernel void place(global int *out, int width) {
      const Grid<int, 4> grid(width);
      auto shift = [&](int by) { return grid.row(by + width); };
      out[shift(out[1])] = shapes::twice<int>(grid.column(grid + 2));
    })";
  const auto fails = [](const std::string& text) { return contains(text, "popcount"); };
  const Run run = search(source, fails, {.tries_probes = false}, 1, {{.flags = {"-cl-std=CLC++2021"}}});
  INFO(spaced(run.best));
  CHECK(run.best.tokens.size() <= 12);
}

TEST_CASE("a helper stays without its callers where dead code is the trigger") {
  const auto fails = [](const std::string& text) { return contains(text, "helper ( int a ) { return a / 7"); };
  CHECK(spaced(search("int helper(int a) { return a / 7; } kernel void k(global int *p) { *p = helper(*p); }", fails)
                   .best) == spaced("int helper(int a) { return a / 7; }"));
}

TEST_CASE("a table stays without its reader where it is the trigger") {
  const auto fails = [](const std::string& text) { return contains(text, "t [ 9 ] ="); };
  CHECK(spaced(search("constant int t[9] = {1}; kernel void k(global int *p) { *p = t[*p]; }", fails).best) ==
        spaced("constant int t[9] = {1};"));
}

TEST_CASE("kept code stays, though the failure does not need it") {
  const Run run = search(haystack("atomic_xchg(p, 1);\n// clshrink: keep\np[5] = 42;\n// clshrink: end\n"), has_atomic);
  CHECK(contains(spaced(run.best), "p [ 5 ] = 42 ;"));
}

TEST_CASE("an array's size is bisected towards the threshold") {
  const auto fails = [](const std::string& text) {
    const std::size_t size = text.find("int t [ ");
    return size != std::string::npos && std::atoi(text.c_str() + size + 8) >= 1000;
  };
  const std::string result = spaced(search("constant int t[1 << 16] = {1};", fails, {.by_cost = true}).best);
  CHECK(fails(result));
  CHECK(std::atoi(result.c_str() + result.find('[') + 1) < 1200);
}

TEST_CASE("a threshold failure is never helped by a larger count") {
  const auto fails = [](const std::string& text) { return contains(text, "for") && contains(text, "sin"); };
  const Run run = search("kernel void k(global float *p) { for (int i = 6; i < 8; i += 2) p[i] = sin(p[i + 1]); }",
                         fails, {.by_cost = true});
  REQUIRE(std::ranges::any_of(run.built, fails));
  for (const std::string& text : run.built) {
    if (contains(text, "for")) CHECK((contains(text, "i = 6 ;") && contains(text, "i += 2")));
  }
}

TEST_CASE("with any oracle, a run ends with a kernel that it accepted, builds nothing twice, and repeats") {
  const unsigned seed = GENERATE(1U, 2U, 3U, 4U);
  const auto fails = [&](const std::string& text) { return (std::hash<std::string>{}(text) >> 8) % (seed + 1) == 0; };
  const std::string source = Generator(seed).kernel(1);
  Run run = search(source, fails);
  CHECK((fails(spaced(run.best)) || spaced(run.best) == spaced(source)));
  CHECK(faults_of(run.best).empty());
  if (seed < 3)
    CHECK(search(source, fails, {.is_quick = true}, 3).built == search(source, fails, {.is_quick = true}, 3).built);
  std::ranges::sort(run.built);
  CHECK(std::ranges::adjacent_find(run.built) == run.built.end());
}

TEST_CASE("hints are the functions that a message names or resembles") {
  using Names = std::set<std::string>;
  const Kernel kernel =
      kernel_of("void blur(global int *p) { atomic_cmpxchg(p, 1, 2); *p = native_exp(1.f) + min(1, 2); }");
  CHECK(hinted_names(kernel, "Cannot select: AtomicCmpSwap In function: blur") ==
        std::vector<Names>{{"blur"}, {"atomic_cmpxchg"}});
  CHECK(hinted_names(kernel, "Undefined external symbol \"expf\"") == std::vector<Names>{{"native_exp"}});
  CHECK(hinted_names(kernel, "Internal Error.").empty());
}

}  // namespace
}  // namespace clshrink::test
