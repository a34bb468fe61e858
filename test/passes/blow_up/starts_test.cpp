// The edits from which the reduction of a blow-up starts.
#include <fmt/format.h>

#include "test/passes/kernels.h"
#include "test/support/catch.h"
#include "test/support/fixtures.h"

namespace clshrink::test {
namespace {

const passes::Dialect cuda{cuda_options};
const std::string cuda_words = R"(
  struct Index { int x; };
  extern const __attribute__((device)) Index threadIdx;
)";

passes::Kernel edited(const passes::Kernel& kernel, const passes::Edits& edits) {
  std::vector<const passes::Edit*> all;
  for (const passes::Edit& edit : edits) all.push_back(&edit);
  return apply_edits(kernel, all);
}

passes::Kernel without_marker(passes::Kernel kernel) {
  std::erase_if(kernel.tokens, [](const passes::Token& token) { return token.text == passes::repeat_marker; });
  return kernel;
}

std::string calls(int count, const std::string& call) {
  std::string text;
  for (int at = 0; at < count; ++at) text += call;
  return text;
}

}  // namespace

TEST_CASE("in a chain, each call takes what the one before has made") {
  const auto [function, call, link] = GENERATE(table<std::string, std::string, std::string>({
      {"float f(float a) { return a * a / (a + 1); }", "*p = f(*p);", "float result = f(s.a); s.a += result;"},
      {"typedef struct { float hi, lo; } ff; ff f(ff a, ff b) { a.hi /= b.lo * a.lo; return a; }",
       "{ ff v = {*p, 1}; *p = f(v, v).hi; }", "ff result = f(s.a, s.b); s.b = s.a; s.a = result;"},
      {"void f(float *w, int n) { for (int i = 0; i < n; i++) w[i] /= w[0] + i; }",
       "{ float w[8] = {*p}; f(w, 8); *p = w[7]; }", "f(s.w, 8);"},
  }));
  const passes::Kernel kernel = kernel_of(
      function + "float other(float x) { return x; } kernel void k(global float *p) {" + calls(3, call) + '}');
  const std::vector<passes::Chain> chains = find_chains(passes::FindChains{render(kernel)});
  REQUIRE(chains.size() == 1);
  const passes::Kernel chain = without_marker(edited(kernel, chains.front().edits));
  INFO(spaced(chain));
  CHECK(contains(spaced(chain), spaced(link)));
  CHECK_FALSE(contains(spaced(chain), "other"));
  CHECK(faults_of(chain).empty());
}

TEST_CASE("a method or an operator is chained through its object") {
  const auto [member, call, link] = GENERATE(table<std::string, std::string, std::string>({
      {"J operator*(const J &b) const { return {v * b.v / (v + b.v)}; }", "a = a * a;",
       "J<float> result = s.object.operator*(s.b); s.b = s.object; s.object = result;"},
      {"void step(int n) { v = v * v / (v + n); }", "a.step(3);", "s.object.step(3);"},
      {"static J of(T x) { return {x * x / (x + 1)}; }", "a = a.of(a.v);", "s.result = J<float>::of(s.x); s.x += 1;"},
  }));
  const passes::Kernel kernel = cuda_kernel_of(
      cuda_words + "template <class T> struct J { T v; __attribute__((device)) " + member +
      "}; __attribute__((global)) void k(J<float> *p) { J<float> a = *p; " + calls(3, call) + " *p = a; }");
  const std::vector<passes::Chain> chains = find_chains(passes::FindChains{render(kernel), cuda});
  REQUIRE(chains.size() == 1);
  const passes::Kernel chain = without_marker(edited(kernel, chains.front().edits));
  INFO(spaced(chain));
  CHECK(contains(spaced(chain), spaced(link)));
}

TEST_CASE("a single call has arrays that follow the user's sizes") {
  const auto chain_in = [](const passes::Kernel& kernel) {
    return find_chains(passes::FindChains{render(kernel)}).at(0);
  };
  const std::string function = "enum { N = 6 }; void f(float *w) { for (int i = 0; i < N; i++) w[i * N] /= w[i]; }";
  const passes::Kernel kernel =
      kernel_of(function + "kernel void k(global float *p) { float w[N * N] = {*p}; f(w); *p = w[6]; }");
  const passes::Kernel call = edited(kernel, chain_in(kernel).once);
  CHECK(contains(spaced(call), spaced("float w[N * N]; } State;")));
  CHECK(contains(spaced(call), spaced("State s = *states; f(s.w); *states = s;")));
  CHECK(faults_of(call).empty());
}

TEST_CASE("one instance of a kernel template is a part of its own, and the heaviest comes first") {
  const passes::Kernel kernel = cuda_kernel_of(cuda_words + R"(
    template <int N> __attribute__((global)) void cheap(float *p) { p[N] = 1; }
    template <int N> __attribute__((global)) void heavy(float *p) {
#pragma unroll
      for (int i = 0; i < N; i++) p[i] /= p[threadIdx.x];
    }
    template __attribute__((global)) void cheap<1>(float *);
    template __attribute__((global)) void heavy<2>(float *);
    template __attribute__((global)) void heavy<900>(float *);)");
  const passes::ProgramParts parts = find_parts(passes::FindParts{render(kernel), cuda});
  REQUIRE(parts.roots.size() == 2);
  const std::string part = spaced(edited(kernel, parts.roots.front()));
  INFO(part);
  CHECK(contains(part, "heavy < 900 >"));
  CHECK_FALSE((contains(part, "cheap") || contains(part, "heavy < 2 >")));
}

TEST_CASE("a loop's bound may grow only if no array would be too short") {
  const auto [body, may_grow] = GENERATE(table<std::string, bool>({{"*p /= p[1] + i;", true}, {"p[i] /= *p;", false}}));
  const passes::Kernel kernel =
      kernel_of("kernel void k(global int *p) {\n#pragma unroll\nfor (int i = 0; i < 64; i++) " + body + '}');
  const passes::Counts counts = find_counts(passes::FindCounts{render(kernel)});
  REQUIRE(counts.loops.size() == 1);
  CHECK(counts.loops.front().trips == 64);
  CHECK(counts.loops.front().may_grow == may_grow);
}

TEST_CASE("copies of a kernel's body share its changing variables, and get new inputs") {
  const passes::Kernel kernel =
      kernel_of("kernel void k(global int *p) { local int l[4]; int sum = 0; sum += *p / 3; l[0] = sum; *p = l[1]; }");
  const std::string text = spaced(edited(kernel, find_counts(passes::FindCounts{render(kernel)}).repeated_body));
  INFO(text);
  CHECK(contains(text, fmt::format("int sum = 0 ; {} {{", passes::repeat_marker)));
  CHECK(contains(text, "p ++ ;"));
}

TEST_CASE("thinning keeps four of a run, and every statement that sets a variable first") {
  std::string body = "int w[6];";
  for (int at = 0; at < 6; ++at) body += fmt::format("w[{0}] = p[{0}];", at);
  const passes::Kernel kernel = kernel_of("kernel void k(global int *p) {" + body + calls(20, "*p ^= w[5];") + '}');
  const std::vector<passes::Edits> lists = thin_runs(passes::ThinRuns{render(kernel)});
  REQUIRE(lists.size() == 1);
  CHECK(spaced(edited(kernel, lists.front())) ==
        spaced("kernel void k(global int *p) {" + body + calls(4, "*p ^= w[5];") + '}'));
}

TEST_CASE("of a run of long statements, one stays") {
  const std::string statement = "*p = 1" + calls(250, " + p[1]") + ';';
  const passes::Kernel kernel = kernel_of("kernel void k(global int *p) {" + calls(3, statement) + '}');
  CHECK(spaced(edited(kernel, thin_runs(passes::ThinRuns{render(kernel)}).at(0))) ==
        spaced("kernel void k(global int *p) {" + statement + '}'));
}

TEST_CASE("reading an unset array is a fault, also through a call") {
  const auto faults_in = [](const std::string& body) {
    const std::string functions = "void set(int *w) { w[0] = 1; } int get(int *w) { return w[0]; }";
    return weigh(passes::Weigh{render(kernel_of(functions + "kernel void k(global int *p) { int w[2];" + body + '}'))})
        .faults;
  };
  CHECK(faults_in("set(w); *p = get(w);").empty());
  CHECK(faults_in("*p = get(w);").size() == 1);
  CHECK(faults_in("w[0] += *p; *p = w[0];").size() == 1);
}

}  // namespace clshrink::test
