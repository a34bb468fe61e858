// Before and after, for the passes of C++. They are tried on CUDA, without its toolkit.
#include "test/passes/kernels.h"
#include "test/support/catch.h"

namespace clshrink::test {
namespace {

const passes::Options cuda_options{.flags = {"-nocudainc", "-std=c++20"}, .extension = ".cu"};

// What each valid change of the pass makes of the source, with what it leaves dead removed.
std::set<std::string> valid_cuts(const std::string& pass, const std::string& source) {
  const passes::Kernel kernel = split_angle_brackets(passes::SplitAngleBrackets{kernel_of(source), cuda_options});
  REQUIRE(faults_of(kernel, {cuda_options}).empty());
  const passes::Analysis analysis = analysis_of(kernel, {cuda_options});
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
                inner + "__global__ void v1(int *v2, int *v3) { *v3 = f<int>(*v2); }"));
}

TEST_CASE("bases, assertions and branches of if constexpr go") {
  CHECK(cuts_to("classes", "struct A {}; struct B {}; struct C : A, B {} c;",
                "struct A {}; struct B {}; struct C : B {} c;"));
  CHECK(cuts_to("members", "static_assert(true); __global__ void k() {}", "__global__ void k() {}"));
  CHECK(cuts_to("branches", "__global__ void k(int *p) { if constexpr (true) *p = 1; else *p = 2; }",
                "__global__ void k(int *p) { *p = 1; }"));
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

TEST_CASE("the dialect names what Clang cannot parse") {
  CHECK(find_dialect(passes::FindDialect{"__global__ void k(int *p) { *p = __nv_new(1); }", cuda_options})
            .complaint.empty());
  CHECK(find_dialect(passes::FindDialect{"#include <no_such.h>\n", cuda_options}).complaint ==
        "error: 'no_such.h' file not found");
}

}  // namespace
}  // namespace clshrink::test
