// A patch keeps what each call means, and compiles wherever the original does.
#include "test/passes/fix/refactor.h"
#include "test/support/catch.h"
#include "test/support/fixtures.h"

namespace clshrink::test {
namespace {

// With no toolkit, which is quick.
const passes::Options bare_cuda{.extension = ".cu", .command = {.reads_toolkit_headers = false}};

bool accepts(const std::string& text, const std::string& from, const std::string& to, const passes::Options& options) {
  std::string patched = text;
  return check_patch(passes::CheckPatch{text, patched.replace(text.find(from), from.size(), to), options});
}

}  // namespace

TEST_CASE("a patch is refused if a call resolves to another function") {
  const std::string text =
      "__device__ float scale(float &x) { return x * 2; }\n"
      "template <class T> __device__ float scale(T &x) { return x; }\n"
      "template <class T> __global__ void k(T *p) { float a = p[0]; float b = p[1]; p[2] = scale(a) + b; }\n"
      "template __global__ void k(int *);\n";
  CHECK_FALSE(accepts(text, "float a", "volatile float a", bare_cuda));
  CHECK(accepts(text, "float b", "volatile float b", bare_cuda));

  const std::string own_exp =
      "__attribute__((overloadable)) float exp(float x) { return 1 + x; }\n"
      "kernel void k(global float *p) { p[0] = native_exp(p[1]) + native_sin(p[2]); }\n";
  CHECK_FALSE(accepts(own_exp, "native_exp", "exp", {}));
  CHECK(accepts(own_exp, "native_sin", "sin", {}));
}

TEST_CASE("a patch is refused if only the host's side no longer compiles") {
  const std::string text =
      "void show(float &);\n"
      "__host__ __device__ float f() {\n  float a = 1;\n#ifndef __CUDA_ARCH__\n  show(a);\n#endif\n  return a;\n}\n";
  CHECK_FALSE(accepts(text, "float a", "volatile float a", bare_cuda));
}

TEST_CASE("a function of the user's is no built-in, whatever its name") {
  const std::string call = " mix(float, float, float);\nKERNEL void k(GLOBAL float *p) { *p = mix(p[1], p[2], p[3]); }";
  CHECK(sites_named("plain-built-in", "#define KERNEL __global__\n#define GLOBAL\n__device__ float" + call, bare_cuda)
            .empty());
  CHECK(sites_named("plain-built-in", "#define KERNEL kernel\n#define GLOBAL global\nfloat" + call).empty());
}

TEST_CASE("noinline takes the place of always_inline, wherever that comes from") {
  const auto patched = [](const std::string& head, const passes::Options& options = {}) {
    const std::string text = head + " int f(int a) { return a; }\n";
    return with_edits(text, sites_named("noinline", text, options).at(0).edits);
  };
  const std::string forced = "__attribute__((always_inline))";
  CHECK(patched("static " + forced).starts_with("static __attribute__((noinline)) int f"));
  CHECK(
      patched("static " + forced + " int f(int);\nstatic").starts_with("static __attribute__((noinline)) int f(int);"));
  CHECK(contains(patched("#define FORCED " + forced + "\n#define INLINE static FORCED\nINLINE"),
                 "\nstatic __attribute__((noinline)) int f"));
  CHECK(contains(patched("#ifndef SLOW\n#define INLINE static " + forced + "\n#endif\nINLINE"),
                 "#define always_inline noinline\n__attribute__((noinline)) INLINE int f(int a) { return a; }\n#undef "
                 "always_inline"));
  CHECK(contains(patched("#define DEVICE __device__ __forceinline__\nDEVICE", bare_cuda),
                 "\n__device__ inline __noinline__ int f"));
}

TEST_CASE("a change to code that the host's compiler reads too belongs under the device's macro") {
  const auto macro_for = [](const std::string& text) {
    return sites_named("noinline", text, bare_cuda).at(0).device_macro;
  };
  const std::string function = " int f(int a) { return a; }\n";
  CHECK(macro_for("__device__" + function).empty());
  CHECK(macro_for("__host__ __device__" + function) == "__CUDA_ARCH__");
  CHECK(macro_for("#ifdef __CUDACC__\n#define DEVICE __device__\n#endif\nDEVICE" + function) == "__CUDA_ARCH__");
  CHECK(macro_for("#line 1 \"f.h\"\n__device__" + function + "#line 2 \"k.cu\"\n") == "__CUDA_ARCH__");
}

TEST_CASE("a refactoring declines where other options would give it another meaning") {
  const std::string two_heads =
      "#ifdef WIDE\nkernel void k(global long *p)\n#else\nkernel void k(global int *p)\n#endif\n";
  const std::string loop = "{\nfor (int i = 0; i < 4; i++) { p[i] = p[i] * 3 + p[i + 1]; }\n}\n";
  const auto [name, text] = GENERATE_COPY(table<std::string, std::string>({
      {"one-kernel", two_heads + loop},
      {"own-function", two_heads + loop},
      {"own-function",
       "enum { width = N };\nkernel void k(global int *p) {\nint a[2][width];\n"
       "for (int i = 0; i < 2; i++) { a[i][0] = i * 3 + 4 + i; }\n*p = a[1][0];\n}\n"},
      {"plain-built-in", "typedef\n#ifdef REAL\nfloat\n#else\nint\n#endif\nT;\nT f(T a, T b) { return min(a, b); }\n"},
      {"if-to-switch",
       "enum { one = 1, other = N };\nint f(int x) { if (x == one) x = 5; else if (x == other) x = 6; return x; }\n"},
      {"static-inline",
       "#ifdef EARLY\ninline int f(int);\n#endif\ninline int f(int x) { return x; }\n"
       "kernel void k(global int *p) { *p = f(*p); }\n"},
      {"no-unroll",
       "#ifdef FAST\n#define UNROLL _Pragma(\"unroll\")\n#else\n#define UNROLL\n#endif\n"
       "void f(global int *p) {\nUNROLL\nfor (int i = 0; i < 4; i++) p[i] = 1;\n}\n"},
  }));
  CAPTURE(name, text);
  CHECK(sites_named(name, text, {.definitions = "#define N 8\n"}).empty());
}

TEST_CASE("a loop that other options unroll gets its hint in the other branch") {
  const std::string text =
      "void f(global int *p) {\n#ifdef FAST\n#pragma unroll\n#endif\nfor (int i = 0; i < 4; i++) p[i] = 1;\n}\n";
  CHECK(contains(with_edits(text, sites_named("no-unroll", text).at(0).edits),
                 "#pragma unroll\n#else\n#pragma unroll 1\n#endif\n"));
}

TEST_CASE("in C++, a variable becomes volatile only if nothing but its value is used") {
  const auto has_site = [](const std::string& head, const std::string& body) {
    const std::string declarations =
        "#define check(x)\n#ifndef REAL\n#define REAL float\n#endif\n__device__ int by_reference(const float &);\n";
    return !sites_named("volatile", declarations + head + " float f(float *p) { " + body + " }\n", bare_cuda).empty();
  };
  CHECK(has_site("__device__", "float a = *p; a += 2; return a * a;"));
  CHECK_FALSE(has_site("__device__ constexpr", "float a = *p; return a;"));
  for (const char* body : {"float a = *p; return by_reference(a);", "float a = *p; return sizeof(decltype(a)) + a;",
                           "float a = *p; check(by_reference(a)); return a;", "REAL a = *p; return a;"}) {
    CAPTURE(body);
    CHECK_FALSE(has_site("__device__", body));
  }
}

TEST_CASE("a template is not split off as a program of its own") {
  CHECK(sites_named("one-kernel", "template <class T>\n__global__ void k(T *p) {}\n", bare_cuda).empty());
}

}  // namespace clshrink::test
