// The estimate of inlined calls and unrolled loops.
#include <algorithm>
#include <map>

#include "passes/protocol/profile_requests.h"
#include "test/passes/fix/refactor.h"
#include "test/support/catch.h"
#include "test/support/fixtures.h"

namespace clshrink::test {
namespace {

using passes::CodeMap;

CodeMap map_of(const std::string& text, const std::string& extension = ".cl") {
  return passes::map_code({text, {.extension = extension}});
}

// Of the functions of that name, under all roots.
double copies_in(const CodeMap& map, const std::string& name) {
  std::vector<double> copies(map.parts.size());
  for (const auto* roots : {&map.kernels, &map.variables})
    for (const std::size_t root : *roots) copies[root] = 1;
  double found = 0;
  for (std::size_t index = map.parts.size(); index-- > 0;) {
    const CodeMap::Part& part = map.parts[index];
    for (const CodeMap::Use& use : part.uses) copies[use.part] += copies[index] * use.copies;
    if (part.name == name && map.places[part.place].kind != CodeMap::Kind::loop) found += copies[index];
  }
  return found;
}

}  // namespace

TEST_CASE("calls and unrolled trips multiply a function's copies") {
  const auto [body, copies] = GENERATE(table<std::string, double>({
      {"f(p); f(p);", 2},
      {"twice(p); twice(p); twice(p);", 6},
      {"\n#pragma unroll\nfor (int i = 0; i < 5000; i++) twice(p);", 10000},
      {"for (int i = 0; i < 5000; i++) f(p);", 1},
      {"for (int i = 0; i < 56; i += 8) f(p);", 7},
      {"for (int i = 16; i > 0; i >>= 1) f(p);", 5},
      {"for (int i = 0; i < n; i++) f(p);", 1},
      {"\n#pragma unroll 4\nfor (int i = 0; i < n; i++) f(p);", 4},
      {"\n#pragma unroll 1\nfor (int i = 0; i < 8; i++) f(p);", 1},
      {"__attribute__((opencl_unroll_hint)) for (int i = 0; i + 1 < 900; i++) f(p);", 899},
      {"for (int i = 0; i < 9; i++) for (int j = 0; j < i; j++) f(p);", 36},
      {"for (int i = 0; i < n; i++) for (int j = i; j < 9; j++) f(p);", 1},
      {"often(p, 3); often(p, 5); often(p, n);", 9},
      {"if (sizeof(int) == 2) twice(p); else f(p);", 1},
      {"apart(p); apart(p);", 2},
      {"again(p);", 1},
  }));
  INFO(body);
  CHECK(copies_in(map_of(R"(
    void f(global int *p) { *p += 1; }
    void twice(global int *p) { f(p); f(p); }
    void often(global int *p, int n) { for (int i = 0; i < n; i++) f(p); }
    __attribute__((noinline)) void apart(global int *p) { twice(p); }
    void again(global int *p) { f(p); again(p); }
    kernel void k(global int *p, int n) {)" +
                         body + "}"),
                  "f") == copies);
}

TEST_CASE("each instance of a template has its own size, and a condition that picks it") {
  const CodeMap map = map_of(R"(
    template <class T> __device__ void f(T *p) { *p += 1; }
    template <class F> __device__ void apply(F body) { body(); }
    template <class T, int N> __global__ void k(T *p) {
      apply([=] {
    #pragma unroll
        for (int i = 0; i < N; i++) f(p);
      });
    }
    template __global__ void k<float, 3>(float *);
    template __global__ void k<double, 40>(double *);)",
                             ".cu");
  CHECK(copies_in(map, "f<float>") == 3);
  CHECK(copies_in(map, "f<double>") == 40);
  CHECK(copies_in(map, "k<double, 40>::lambda") == 1);
  REQUIRE(map.kernels.size() == 2);
  CHECK(map.parts[map.kernels[0]].place == map.parts[map.kernels[1]].place);
  CHECK(map.parts[map.kernels[1]].condition == "sizeof(T) == 8 && (long long)N == 40");
}

TEST_CASE("the estimate bears code that Clang refuses") {
  const CodeMap map = map_of(R"(
    __device__ void f(int *p) { *p += 1; }
    struct S { __host__ __device__ void twice(int *p); };
    void S::twice(int *p) { f(p); f(p); }
    __global__ void k(S s, int *p) { s.twice(p); *p = *p +; s.twice(p); })",
                             ".cu");
  CHECK(copies_in(map, "f") == 4);
}

TEST_CASE("a table that takes work is a root, and its cure takes the work out") {
  const auto cured = [](const std::string& text, const std::string& extension) {
    const CodeMap map = map_of(text, extension);
    REQUIRE(map.variables.size() == 1);
    return with_edits(text, map.places[map.parts[map.variables[0]].place].cure);
  };
  CHECK(cured("constant int small[4] = {1};\nconstant int t[900][900] = {{1}, {2}};", ".cl") ==
        "constant int small[4] = {1};\nconstant int t[1][1] = {0};");
  CHECK(contains(
      cured(
          "constexpr int sum() { int s = 0; for (int i = 0; i < 99; i++) s += i; return s; }\nconstexpr int n = sum();",
          ".cu"),
      "sum() {return {}; int s"));
}

}  // namespace clshrink::test
