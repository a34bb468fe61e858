// Before and after, for the passes of C++. They are tried on CUDA, without its toolkit.
#include "test/passes/kernels.h"
#include "test/support/catch.h"

namespace clshrink::test {
namespace {

// What each valid change of the pass makes of the source, with what it leaves dead removed.
std::set<std::string> valid_cuts(const std::string& pass, const std::string& source) {
  const passes::Kernel kernel = cuda_kernel_of(source);
  REQUIRE(faults_of(kernel, {cuda_options}).empty());
  const passes::Analysis analysis = cuda_analysis_of(kernel);
  std::set<std::string> found;
  for (const passes::Change& change : analysis.changes) {
    passes::Draft draft(kernel, analysis.removable);
    if (change.pass == pass && draft.add(change, passes::CleanUp::yes) &&
        faults_of(draft.apply(), {cuda_options}).empty())
      found.insert(spaced(draft.apply()));
  }
  return found;
}

bool cuts_to(const std::string& pass, const std::string& source, const std::string& result) {
  const std::set<std::string> found = valid_cuts(pass, source);
  for (const std::string& variant : found) UNSCOPED_INFO(variant);
  return found.contains(spaced(result));
}

std::set<std::string> exactly(const std::vector<std::string>& results) {
  std::set<std::string> found;
  for (const std::string& result : results) found.insert(spaced(cuda_kernel_of(result)));
  return found;
}

// Not even a change that a parse would then refuse.
bool offers_nothing(const std::string& pass, const std::string& source) {
  const passes::Kernel kernel = cuda_kernel_of(source);
  REQUIRE(faults_of(kernel, {cuda_options}).empty());
  return std::ranges::count(cuda_analysis_of(kernel).changes, pass, &passes::Change::pass) == 0;
}

TEST_CASE("what no instance uses goes, though its name is mentioned") {
  const std::string used = "struct A { __device__ static int get() { return 1; } };";
  const std::string user =
      "template <class T> __device__ int f() { return T::get(); } __global__ void k(int *p) { *p = f<A>() + sizeof(B); "
      "}";
  CHECK(valid_cuts("declarations", used + "struct B { __device__ static int get() { return 2; } };" + user) ==
        std::set{spaced(used + "struct B {};" + user)});
  const std::string primary = "template <class T> struct S {};", kernel = "__global__ void k(S<int> *s) { *s = {}; }";
  CHECK(cuts_to("declarations", primary + "template <class T> struct S<T *> {};" + kernel, primary + kernel));
  CHECK(cuts_to("declarations", "namespace a::b { template <class T> using U = T; } __global__ void k() {}",
                "__global__ void k() {}"));
}

TEST_CASE("a type or number that templates compute is written down") {
  CHECK(cuts_to(
      "resolve-types",
      "template <class T> struct W { using type = T *; }; __global__ void k(W<W<int>::type>::type p) { *p = 0; }",
      "__global__ void k(int * *p) { *p = 0; }"));
  CHECK(cuts_to("resolve-constants",
                "template <int n> constexpr int twice = 2 * n; __global__ void k(int *p) { *p = twice<4>; }",
                "__global__ void k(int *p) { *p = 8; }"));
}

TEST_CASE("a number that fits no signed type is written as unsigned") {
  const std::string any = "template <unsigned long n = ~0ul> struct S {};";
  CHECK(cuts_to("resolve-types", any + "using T = S<>; T t;", any + "S<18446744073709551615u> t;"));
  CHECK(cuts_to("resolve-constants", "unsigned long n = ~0ul;", "unsigned long n = 18446744073709551615u;"));
}

TEST_CASE("an argument is put for a template's parameter") {
  const std::string source =
      "template <class T, int n> __global__ void k(T *p) { *p = n; } template __global__ void k<unsigned, 3>(unsigned "
      "*);";
  CHECK(cuts_to("templates", source, "__global__ void k(unsigned int *p) { *p = 3; }"));
  CHECK(cuts_to(
      "templates", source,
      "template <class T> __global__ void k(T *p) { *p = 3; } template __global__ void k<unsigned>(unsigned *);"));
  CHECK(cuts_to("templates", "template <class... T> __device__ void f(T... a) {} __global__ void k() { f<int>(1); }",
                "__device__ void f(int a) {} __global__ void k() { f(1); }"));
}

TEST_CASE("an instance gets a caller of its own") {
  const std::string inner = "__device__ int g(int); template <class T> __device__ T f(T &a) { return g(a); }";
  CHECK(cuts_to("instance",
                inner + "template <class T> __device__ void h(T a) { f(a); } __global__ void k(int a) { h(a); }",
                inner + "__global__ void v1(int *a, int *v2) { *v2 = f<int>(*a); }"));
}

TEST_CASE("bases, assertions and branches of if constexpr go") {
  CHECK(cuts_to("classes", "struct A {}; struct B {}; struct C : A, B {} c;",
                "struct A {}; struct B {}; struct C : B {} c;"));
  CHECK(cuts_to("members", "static_assert(true); __global__ void k() {}", "__global__ void k() {}"));
  CHECK(cuts_to("branches", "__global__ void k(int *p) { if constexpr (true) *p = 1; else *p = 2; }",
                "__global__ void k(int *p) { *p = 1; }"));
}

TEST_CASE("a nested class is lifted out of its outer one") {
  CHECK(cuts_to("nested-classes",
                "template <class T> struct A { struct B { int b; }; }; template <class T> int f() { return typename "
                "A<T *>::B().b; } int n = f<int>();",
                "struct B { int b; }; template <class T> struct A {}; template <class T> int f() { return B().b; } int "
                "n = f<int>();"));
}

TEST_CASE("a member's definition moves into its class") {
  CHECK(valid_cuts("outer-definitions",
                   "template <int n> struct S { class I; }; template <int n> struct S<n>::I { int x; }; S<1>::I i;") ==
        exactly({"template <int n> struct S { struct I { int x; }; }; S<1>::I i;"}));
  CHECK(valid_cuts(
            "outer-definitions",
            "template <class T> struct S { S(T); T x; }; template <class T> S<T>::S(T a) : x(a) {} S<int> s(1);") ==
        exactly({"template <class T> struct S { S(T a) : x(a) {} T x; }; S<int> s(1);"}));
}

TEST_CASE("a namespace is unwrapped, and its name goes from every use") {
  CHECK(valid_cuts("namespaces", "namespace n { int a; int b; } using namespace n; int c = n::a + b;") ==
        exactly({"int a; int b; int c = a + b;"}));
  CHECK(valid_cuts("namespaces", "namespace m::n { int a; } int c = m::n::a;") ==
        exactly({"namespace n { int a; } int c = n::a;", "namespace m { int a; } int c = m::a;"}));
  CHECK(valid_cuts("namespaces", "namespace n { int a; } namespace n { int b; } int c = n::a + n::b;") ==
        exactly({"int a; int b; int c = a + b;"}));
  CHECK(valid_cuts("namespaces", "namespace { int a; } int c = a;") == exactly({"int a; int c = a;"}));
}

TEST_CASE("a class is not taken for a namespace, even for one of the same name") {
  CHECK(offers_nothing("namespaces", "struct n { static int a; }; int c = n::a;"));
  const std::string other = "int f() { struct n { enum { b }; }; return n::b; }";
  CHECK(valid_cuts("namespaces", "namespace n { int a; } int c = n::a;" + other) ==
        exactly({"int a; int c = a;" + other}));
}

TEST_CASE("a definition becomes a declaration, or goes if there is one already") {
  CHECK(valid_cuts("definitions", "int f(int a) { return a; } int c = f(1);") == exactly({"int f(); int c = f();"}));
  CHECK(valid_cuts("definitions", "struct S { int x; S(int a) : x(a) {} }; S s(1);") ==
        exactly({"struct S { S(int a); }; S s(1);"}));
  const std::string declared = "struct S { static int x; static int f(); }; int c = S::x + S::f();";
  const std::string variable = "int S::x = 1;", function = "int S::f() { return 2; }";
  CHECK(valid_cuts("definitions", declared + variable + function) ==
        exactly({declared + variable, declared + function}));
}

TEST_CASE("a definition stays if a kernel needs it, or if the type of the result comes from it") {
  CHECK(offers_nothing("definitions", "__device__ int f() { return 1; } __global__ void k(int *p) { *p = f(); }"));
  CHECK(offers_nothing("definitions", "auto f() { return 1; } int c = f();"));
}

TEST_CASE("a lambda's body takes the place of all its calls") {
  CHECK(valid_cuts(
            "lambdas",
            "__global__ void k(int *p, int n) { auto f = [&](int a) { return a + n; }; p[0] = f(1); p[1] = f(2); }") ==
        exactly({"__global__ void k(int *p, int n) { p[0] = 1 + n; p[1] = 2 + n; }"}));
  CHECK(valid_cuts("lambdas", "__global__ void k(int *p) { *p = [](int a) { return a + 1; }(2) * 3; }") ==
        exactly({"__global__ void k(int *p) { *p = (2 + 1) * 3; }"}));
}

TEST_CASE("a lambda that is never called stays") {
  CHECK(offers_nothing("lambdas", "__global__ void k(int *p) { auto f = [](int a) { return a; }; *p = sizeof(f); }"));
}

TEST_CASE("a template's type becomes int, or one of its arguments") {
  const std::string pair = "template <class A, class B> struct P {}; P<char, char> kept;";
  CHECK(cuts_to("replace-types", pair + "P<float *, long> v;", pair + "int v;"));
  CHECK(cuts_to("replace-types", pair + "P<float *, long> v;", pair + "float *v;"));
  CHECK(cuts_to("replace-types", pair + "P<float *, long> v;", pair + "long v;"));
  CHECK(offers_nothing("replace-types", "__global__ void k(float *p, long n) { *p = n; }"));
}

TEST_CASE("an object becomes an empty one, and a pointer becomes null") {
  const std::string start = "struct S { int x; }; S make(int); void take(S);";
  const std::string without_make = "struct S { int x; }; void take(S);";
  CHECK(valid_cuts("objects", start + "void f() { take(make(1)); }") ==
        exactly({without_make + "void f() { take({}); }", without_make + "void f() { take(S{}); }"}));
  CHECK(
      cuts_to("objects", start + "void f() { S s = make(1); take(s); }", without_make + "void f() { S s; take(s); }"));
  CHECK(valid_cuts("objects", "int *f(int *p) { return p + 1; }") == exactly({"int *f() { return 0; }"}));
}

TEST_CASE("an unused variable leaves the call that set it") {
  CHECK(valid_cuts("objects", "int g(); void f() { auto x = g(); }") == exactly({"int g(); void f() { g(); }"}));
}

TEST_CASE("a number and a discarded object are not replaced") {
  CHECK(offers_nothing("objects", "int g(int); int f(int a) { int x = g(a + 1); return x; }"));
  CHECK(offers_nothing("objects", "struct S {}; S make(); void f() { make(); }"));
}

TEST_CASE("specifiers go one at a time, each with its arguments") {
  CHECK(valid_cuts("specifiers", "[[nodiscard]] constexpr int f() noexcept(true) { return 1; }") ==
        exactly({"constexpr int f() noexcept(true) { return 1; }", "[[nodiscard]] int f() noexcept(true) { return 1; }",
                 "[[nodiscard]] constexpr int f() { return 1; }"}));
  CHECK(valid_cuts("specifiers", "__host__ __device__ void f() {}") ==
        exactly({"__device__ void f() {}", "void f() {}"}));
  CHECK(valid_cuts("specifiers", "__global__ void __launch_bounds__(64, 2) k() {}") ==
        exactly({"__global__ void k() {}"}));
  CHECK(valid_cuts("specifiers", "int a; int c = ::a;") == exactly({"int a; int c = a;"}));
}

TEST_CASE("a trailing return type and a requires clause go") {
  CHECK(valid_cuts("specifiers", "auto f() -> long { return 1; }") == exactly({"auto f() { return 1; }"}));
  CHECK(valid_cuts("specifiers", "template <int n> void f() requires (n > 0) {}") ==
        exactly({"template <int n> void f() {}"}));
}

TEST_CASE("if constexpr, an access label and a qualified name are no specifiers") {
  CHECK(offers_nothing("specifiers", "class S { public: static int a; }; void f() { if constexpr (true) S::a = 1; }"));
}

TEST_CASE("a list loses an element, a template its arguments, and a name its scope") {
  const std::string generic = "template <class A = int, class B = int> int f(A = 0, B = 0);";
  const std::string source = generic + "int c = f<long, char>(1, 2);";
  for (const char* call : {"f(1, 2)", "f<long>(1, 2)", "f<char>(1, 2)", "f<long, char>(1)", "f<long, char>(2)"})
    CHECK(cuts_to("lists", source, generic + "int c = " + call + ";"));
  CHECK(valid_cuts("lists", "struct S { static int a; int b = S::a; };") ==
        exactly({"struct S { static int a; int b = a; };"}));
}

TEST_CASE("two comparisons are not taken for a template's arguments") {
  CHECK(offers_nothing("lists", "int a, b; bool c = a < b; bool d = a > b;"));
}

TEST_CASE("new code is in the words of CUDA") {
  CHECK(cuts_to("new-kernel", "__device__ void f(unsigned *p) { *p = 1; } __global__ void k(unsigned *p) { f(p); }",
                "__global__ void f(unsigned *p) { *p = 1; }"));
}

TEST_CASE("the device's and the host's code both survive the expansion, and so do a toolkit's keywords") {
  const std::string text =
      "#ifdef __CUDA_ARCH__\n#define SIDE 1\n#else\n#define SIDE 2\n#endif\nint a;\n#include <stddef.h>\nint b = "
      "SIDE;\n__global__ void k();\n";
  const passes::Source source{.files = {{"/kernel.cu", text}}, .text = text};
  CHECK(
      spaced(prepare_kernel(passes::Prepare{source, {cuda_options}}).kernel) ==
      "#include <stddef.h> int a ; #ifdef __CUDA_ARCH__ int b = 1 ; #else int b = 2 ; #endif __global__ void k ( ) ;");
}

TEST_CASE("a cut that makes a template run away is a fault, and the input is none however large") {
  const auto with_step = [](const std::string& step) {
    return "template <int A, int B> int f() { if constexpr (A > 0) return f<A - " + step + ", B>() + f<A - " + step +
           ", B + 1>(); else return B; } int x = f<1024, 0>();";
  };
  const auto dialect_of = [](const std::string& text) { return find_dialect(passes::FindDialect{text, cuda_options}); };
  const passes::Dialect dialect = dialect_of(with_step("256"));
  CHECK(faults_of(cuda_kernel_of(with_step("64")), dialect).empty());
  CHECK_FALSE(faults_of(kernel_of(with_step("4")), dialect).empty());
  CHECK(faults_of(kernel_of(with_step("4")), dialect_of(with_step("4"))).empty());
}

TEST_CASE("the #include lines that declare nothing which is named go together, and first") {
  const std::string includes =
      "#include <float.h>\n#include <limits.h>\n#include <stdarg.h>\n#include <stddef.h>\n#include <stdint.h>\n";
  const passes::Kernel kernel = cuda_kernel_of(includes + "template <class T> uint8_t f(T t) { return t * FLT_MAX; }");
  const passes::Analysis analysis =
      analysis_of(kernel, find_dialect(passes::FindDialect{render(kernel).text, cuda_options}));
  const auto first =
      std::ranges::find(analysis.changes, passes::Change::Scheduling::first, &passes::Change::scheduling);
  REQUIRE(first != analysis.changes.end());
  passes::Draft draft(kernel, analysis.removable);
  REQUIRE(draft.add(*first, passes::CleanUp::no));
  const std::string left = spaced(draft.apply());
  CHECK(left.substr(0, left.find(" template")) == "#include <float.h> #include <stdint.h>");
}

TEST_CASE("main needs no last statement") {
  CHECK(cuts_to("statements", "void f(); int main() { f(); }", "int main() {}"));
}

TEST_CASE("an empty block of linkage goes") { CHECK(cuts_to("members", "extern \"C\" {} int a;", "int a;")); }

TEST_CASE("the dialect names what Clang cannot parse") {
  CHECK(find_dialect(passes::FindDialect{"__global__ void k(int *p) { *p = __nv_new(1); }", cuda_options})
            .complaint.empty());
  CHECK(find_dialect(passes::FindDialect{"#include <no_such.h>\n", cuda_options}).complaint ==
        "error: 'no_such.h' file not found");
}

}  // namespace
}  // namespace clshrink::test
