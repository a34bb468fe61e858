// Valid kernels, the same for the same seed.
#pragma once

#include <random>
#include <string>
#include <vector>

namespace clshrink::test {

class Generator {
 public:
  explicit Generator(unsigned seed) : random_(seed) {}

  std::string kernel(int functions) {
    std::string text =
        "typedef int number; typedef struct { int a; float b; } pair; constant int table[4] = {1, 2, 3, 4};\n";
    for (functions_ = 0; functions_ < functions; ++functions_) {
      text += "int f" + std::to_string(functions_) + "(global int *p, int n) {\n" + body();
      text += "return " + value(1) + ";\n}\n";
    }
    return text + "kernel void k(global int *p, int n) {\n" + body() + "}\n";
  }

 private:
  unsigned below(std::size_t count) { return random_() % count; }

  // Puts a value for each '#' and a statement for each '@', from left to right.
  std::string fill(std::string_view pattern, int depth) {
    std::string text;
    for (const char letter : pattern)
      text += letter == '#' ? value(depth) : letter == '@' ? statement(depth) : std::string(1, letter);
    return text;
  }

  std::string body() { return fill("number x = n; pair s = {n, 2}; float4 v = (float4)(n, 1, 2, 3);\n@\n@\n", 1); }

  std::string value(int depth) {
    static const std::vector<std::string> leaves{"n", "x",        "s.a",      "*p",
                                                 "7", "(int)v.y", "table[n]", "(int)get_global_id(0)"};
    static const std::vector<std::string> forms{"# + #",       "(# ^ #) * n",         "p[#]",
                                                "(# ? # : n)", "(int)exp(v.x + (#))", "atomic_add(p, #)"};
    if (depth < 0 || below(3) == 0) return leaves[below(leaves.size())];
    if (functions_ > 0 && below(4) == 0) return fill("f" + std::to_string(below(functions_)) + "(p, #)", depth - 1);
    return fill(forms[below(forms.size())], depth - 1);
  }

  std::string statement(int depth) {
    static const std::vector<std::string> simple{"p[n] = #;", "x += #;", "s.b = #;", "v.z = #;",
                                                 "barrier(CLK_LOCAL_MEM_FENCE);"};
    static const std::vector<std::string> forms{
        "if (n < #) @ else { @ }",          "for (int i = 0; i < 8; i++) { p[i] = #; @ }",
        "while (p[1]) { @ if (x) break; }", "do @ while (p[2]);",
        "{ int y; y = #; *p = y; }",        "switch (n) { case 1: @ break; default: @ }"};
    if (depth < 0 || below(3) == 0) return fill(simple[below(simple.size())], 0);
    return fill(forms[below(forms.size())], depth - 1);
  }

  std::mt19937 random_;
  int functions_ = 0;
};

}  // namespace clshrink::test
