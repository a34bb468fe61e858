// Reading and preparing the user's files, and telling what is wrong with a kernel.
#include "test/passes/kernels.h"
#include "test/support/catch.h"
#include "test/support/fixtures.h"

namespace clshrink::test {
namespace {

using namespace std::string_literals;
using passes::Predefined;

passes::Source source_of(const Folder& folder, const std::string& bytes, const Predefined& predefined = {}) {
  return read_source(passes::Read{folder.write("kernel.cl", bytes), predefined});
}

passes::Kernel expand(const Folder& folder, const std::string& bytes, const Predefined& predefined = {}) {
  const passes::Source source = source_of(folder, bytes, predefined);
  REQUIRE(source.refusal.empty());
  return prepare_kernel(passes::Prepare{source, predefined}).kernel;
}

std::string expanded(const std::string& bytes, const Predefined& predefined = {}) {
  return spaced(expand(Folder(), bytes, predefined));
}

std::string refusal_of(const std::string& bytes) { return source_of(Folder(), bytes).refusal; }

TEST_CASE("the user's macros are expanded, and OpenCL's stay") {
  CHECK(expanded("#define TWICE(x) (2 * x)\nfloat a = TWICE(M_PI_F) + as_float(N);",
                 {{.definitions = "#define N 4\n"}}) == spaced("float a = (2 * M_PI_F) + as_float(4);"));
  CHECK(expanded("#ifndef M_PI_F\n#define M_PI_F 3.0\n#endif\nM_PI_F") == "M_PI_F");
  CHECK(expanded("#if __OPENCL_C_VERSION__ >= CL_VERSION_2_0 && FLT_DIG == 6\nyes\n#endif\n",
                 {{.flags = {"-cl-std=CL2.0"}}}) == "yes");
}

TEST_CASE("pragmas stay, with their counts expanded") {
  const std::string extension = "#pragma OPENCL EXTENSION cl_khr_fp64 : enable";
  CHECK(expanded(extension + "\n#define N 4\n#pragma unroll N\n_Pragma(\"nounroll\")\n") ==
        extension + " #pragma unroll 4 #pragma nounroll");
}

TEST_CASE("only the target can settle a vendor's macro") {
  const std::string text =
      "#ifndef GUARD\n#define GUARD\n#if defined(VENDOR) && MINE\nfast\n#endif\n#ifdef "
      "cl_khr_fp64\nwide\n#endif\n#endif\n";
  CHECK(source_of(Folder(), text, {{.definitions = "#define MINE 1\n"}}).target_macros ==
        std::set<std::string>{"VENDOR", "cl_khr_fp64"});
  CHECK(expanded(text, {{.definitions = "#define MINE 1\n"}, {"VENDOR", "cl_khr_fp64"}, {{"VENDOR", "1"}}}) == "fast");
}

TEST_CASE("headers are pasted in, and each token knows its file and line") {
  const Folder folder;
  folder.write("my inc/Sub/Types.h", "#pragma once\r\nint from_header;\r\n");
  const std::string text =
      "#include \"sub\\types.H\" // why\n#include <Sub/Types.h>\n#if 0\n#include \"no.h\"\n#endif\nint from_kernel;";
  const Predefined predefined{{.include_folders = {folder / "my inc"}}};
  const passes::Source source = source_of(folder, text, predefined);
  CHECK_FALSE(contains(source.text, "#include"));
  REQUIRE(source.files.size() == 2);
  CHECK(source.files[1].path == folder / "my inc/Sub/Types.h");

  const passes::Kernel kernel = expand(folder, text, predefined);
  REQUIRE(spaced(kernel) == "int from_header ; int from_kernel ;");
  CHECK(kernel.tokens[1].origin == passes::Origin{1, 2});
  CHECK(kernel.tokens[4].origin == passes::Origin{0, 6});
}

TEST_CASE("a comment after an include ends where it did") {
  const Folder folder;
  folder.write("a.h", "int a;");
  CHECK(spaced(expand(folder, "#include \"a.h\" // gen/*.h\nint b; /* c */")) == "int a ; int b ;");
  CHECK(spaced(expand(folder, "#include \"a.h\" /* a//b\nint c; */\nint b;")) == "int a ; int b ;");
}

TEST_CASE("a computed include is followed, and a missing header is named") {
  const Folder folder;
  folder.write("a.h", "int a;");
  CHECK(spaced(expand(folder, "#define S(x) #x\n#include S(a.h)\nint b;")) == "int a ; int b ;");
  CHECK(source_of(folder, "#include \"gone.h\"\nint b;").missing_headers == std::vector<std::string>{"gone.h"});
  CHECK(source_of(folder, "#include UNDEFINED(a.h)\nint b;").text.starts_with("#include UNDEFINED(a.h)"));
}

TEST_CASE("a file keeps its bytes, and gives the same tokens and lines however it was saved") {
  const std::string bytes = GENERATE("a \\\r\nb // \xC3\xA9\r\nc"s, "a \\\rb\rc\r"s,
                                     "\xEF\xBB\xBF"
                                     "a\nb\nc\n"s,
                                     "a\nb // \xE9\nc\n"s, "a\nb\nc\n\0"s);
  const Folder folder;
  CHECK(source_of(folder, bytes).text == bytes);
  folder.write("header.h", bytes);
  for (const std::string& text : {bytes, "#include \"header.h\""s}) {
    const passes::Kernel kernel = expand(folder, text);
    REQUIRE(spaced(kernel) == "a b c");
    CHECK(kernel.tokens[2].origin.line == 3);
  }
}

TEST_CASE("UTF-16 is converted if it has a mark, and else named") {
  CHECK(source_of(Folder(),
                  "\xFF\xFE"
                  "a\0;\0\r\0\n\0"s)
            .text == "a;\r\n");
  CHECK(source_of(Folder(), "\xFE\xFF\0a\0;"s).text == "a;");
  CHECK(contains(refusal_of("a\0;\0"s), "UTF-16 without a byte-order mark"));
}

TEST_CASE("headers can be pasted into every branch, and each branch then gets what it includes") {
  const Folder folder;
  folder.write("common.h", "#pragma once\nint common;\n");
  folder.write("amd.h", "#include \"common.h\"\n#include \"amd.h\"\nint amd;\n");
  const auto file = folder.write(
      "k.cl", "#ifdef AMD\n#include \"amd.h\"\n#else\n#include \"common.h\"\n#endif\n#include \"common.h\"\n");
  const passes::Source source = read_source(passes::Read{file, {}, true});
  CHECK(spaced(prepare_kernel(passes::Prepare{source}).kernel) == "int common ;");
  CHECK(spaced(prepare_kernel(passes::Prepare{source, {.defined = {{"AMD", "1"}}}}).kernel) ==
        "int common ; int amd ;");
}

TEST_CASE("a header that the kernel only asks for is still there for a target that has no -I") {
  const Folder folder;
  folder.write("a.h", "");
  CHECK(spaced(expand(folder, "#if __has_include(\"a.h\") && !__has_include(\"b.h\")\nyes\n#endif\n")) == "yes");
}

TEST_CASE("what is no kernel is refused by name") {
  CHECK(contains(refusal_of("\x03\x02\x23\x07\0\0"s), "llvm-spirv -r"));
  CHECK(contains(refusal_of("BC\xC0\xDE"), "bitcode"));
  CHECK(contains(refusal_of("\177ELF"), "ELF"));
  CHECK(contains(refusal_of("abc\0def"s), "binary"));
  CHECK(contains(refusal_of("// nothing\n"), "no code"));
  CHECK(contains(refusal_of(std::string(1001, '(')), "nest more than 1000"));
  CHECK(contains(refusal_of(std::string((32 << 20) + 1, ' ')), "the limit is 32 MB"));
}

TEST_CASE("the dialect has the version and the built-ins that the kernel uses") {
  const passes::Kernel kernel = kernel_of(
      "kernel void k(global float4 *p) { vendor_t t = VENDOR_ONE; *p = vendor_mix(*p, t); work_group_barrier(1); }");
  CHECK_FALSE(faults_of(kernel).empty());
  CHECK(faults_of(kernel, find_dialect(passes::FindDialect{render(kernel).text, {}})).empty());
}

TEST_CASE("what a vendor would dismiss is a fault") {
  const std::string text = GENERATE(
      "int f() { int a; return a; }", "int f(int c) { int a; if (c) a = 1; return a; }", "int f() {}",
      "int f() { int t[2]; return t[1]; }", "int f() { int t[2]; return (t)[1] + sizeof(t); }",
      "int f() { int t[2]; t[0] = 1; return t[1]; }", "int f(int i) { int t[2]; *t = 1; return t[i]; }",
      "int f(int i) { int t[2]; while (i) t[i] = 1; return *t; }", "int f() { int t[2]; t[1] = t[1] + 1; return 0; }",
      "struct S { int a, b; }; int f() { struct S s; s.a = 1; return s.b; }", "int f(int a) { return a / 0; }",
      "int g(); int f() { return g(); }", "int f() { int t[2] = {0}; return t[2]; }");
  CAPTURE(text);
  const passes::Faults faults = faults_of(kernel_of(text));
  REQUIRE_FALSE(faults.empty());
  // A typo in the test would be an error. Only a missing result is one here.
  for (const std::string& fault : faults) CHECK((fault.starts_with("warning") || contains(fault, "return a value")));
}

TEST_CASE("inline assembly, as NVIDIA takes it, is no fault") {
  CHECK(faults_of(
            kernel_of(R"(kernel void k(global uint *p) { asm volatile("mov.b32 %0, %1;" : "=r"(*p) : "r"(p[1])); })"))
            .empty());
}

TEST_CASE("a part that some write may reach is no fault") {
  const std::string text = GENERATE("int f(int i) { int t[2]; t[i] = 1; return t[i]; }",
                                    "int f(int i) { int t[2]; while (i--) t[i] = 1; return t[1]; }",
                                    "kernel void k(global int *p) { local int t[8]; t[get_local_id(0)] = 1; *p = *t; }",
                                    "int f(int i) { int t[2]; t[0] = 1; t[1] = 2; return t[i]; }",
                                    "int f(int n) { int4 v; v[0] = n; return v.x; }",
                                    "int f() { union { int i[1]; char c[4]; } u; u.i[0] = 1; return u.c[3]; }",
                                    "void f() { int t[4]; for (int i = 0; i < 4; i++) t[i] = i ? t[i - 1] : 0; }",
                                    "union U { int a; float b; }; int f() { union U u; u.b = 1; return u.a; }",
                                    "struct S { int a; }; int f(struct S o) { struct S s; s = o; return s.a; }",
                                    "struct S { int a; }; struct S f() { struct S s; s.a = 1; return s; }");
  CAPTURE(text);
  CHECK(faults_of(kernel_of(text)).empty());
}

TEST_CASE("a variable that is set through a pointer is no fault") {
  CHECK(faults_of(kernel_of("void g(int *p) { *p = 1; } int f() { int a, t[2]; g(&a); g(t); return a + t[0]; }"))
            .empty());
}

TEST_CASE("the layout is readable and keeps the tokens") {
  CHECK(lay_out(passes::LayOut{kernel_of("kernel\nvoid k(global int\n* p\n) {\n#pragma unroll\nfor(;*p;) --*p; }")}) ==
        "kernel void k(global int *p) {\n#pragma unroll\n  for (; *p;)\n    --*p;\n}\n");
}

}  // namespace
}  // namespace clshrink::test
