#include "test/passes/kernels.h"
#include "test/support/catch.h"

namespace clshrink::test {
namespace {

// The idle parts of these statements, with a bar after each.
std::string idle_in(const std::string& statements) {
  const passes::Kernel kernel = kernel_of("void f(int c, int d, global int *p) {" + statements + "}");
  std::string text;
  for (const auto [begin, end] : analysis_of(kernel).optimised_away) {
    for (passes::Index token = begin; token < end; ++token) text += kernel.tokens[token].text;
    text += '|';
  }
  return text;
}

TEST_CASE("what no store or call depends on is idle") {
  CHECK(idle_in("int x = c * 2, y = abs(d); *p = x;") == "abs(d)|");
  CHECK(idle_in("for (int i = 0; i < c; i++) d += p[i];") == "for(inti=0;i<c;i++)d+=p[i]|");
  CHECK(idle_in("if (c) d = 1; barrier(1);") == "if(c)d=1|");
}

TEST_CASE("what a store depends on is not idle, nor what it runs under") {
  CHECK(idle_in("int t[2]; for (int i = 0; i < 2; i++) t[i] = d; if (c) return; *p = t[1];").empty());
  CHECK(idle_in("int x = c; int *q = &x; *p = *q;").empty());
  CHECK(idle_in("while (c) c = p[c];").empty());
  CHECK(idle_in("volatile int x; x = c; switch (d) { case 1: *p = 1; }").empty());
}

TEST_CASE("what a constant condition cuts off is idle, with all that only it used") {
  CHECK(idle_in("int x = c + 1; if (1 > 2) *p = x; else *p = 0 ? d : 3;") == "c+1|*p=x|d|");
}

}  // namespace
}  // namespace clshrink::test
