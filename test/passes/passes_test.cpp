// Before and after, for each pass.
#include "test/passes/kernels.h"
#include "test/support/catch.h"

namespace clshrink::test {
namespace {

using passes::CleanUp;
using Variants = std::set<std::string>;

Variants these(std::initializer_list<std::string> texts) {
  Variants variants;
  for (const std::string& text : texts) variants.insert(spaced(text));
  return variants;
}

// What each change of the pass makes of the source.
Variants variants(const std::string& pass, const std::string& source, CleanUp clean_up = CleanUp::no,
                  const passes::Dialect& dialect = {}) {
  const passes::Kernel kernel = kernel_of(source);
  const passes::Analysis analysis = analysis_of(kernel, dialect);
  Variants found;
  for (const passes::Change& change : analysis.changes) {
    passes::Draft draft(kernel, analysis.removable);
    if (change.pass == pass && draft.add(change, clean_up)) found.insert(spaced(draft.apply()));
  }
  return found;
}

bool offers(const std::string& pass, const std::string& source, const std::string& result,
            CleanUp clean_up = CleanUp::no) {
  const Variants found = variants(pass, source, clean_up);
  for (const std::string& variant : found) UNSCOPED_INFO(variant);
  return found.contains(spaced(result));
}

// The same for statements, in a function that has all that they use.
Variants in_body(const std::string& pass, const std::string& statements) {
  const std::string head = spaced("void a(); void b(); int g(int); void f(int c, int d, global int *p) {");
  Variants bodies;
  for (const std::string& variant : variants(pass, head + statements + "}")) {
    if (variant.starts_with(head)) bodies.insert(spaced(variant.substr(head.size(), variant.size() - head.size() - 1)));
  }
  return bodies;
}

TEST_CASE("each built-in is called once for each type, on parameters, and its result is stored") {
  CHECK(variants("built-ins",
                 "float f(float a) { return sin(a) + sin(2 * a) * fmax(a, 1.f); } "
                 "kernel void g(global float *p) { p[get_global_id(0)] = f(*p); }") ==
        these({"kernel void k(float v1, float v2, global float *v3) { *v3 = sin(v1); v3[1] = fmax(v1, v2); }",
               "kernel void k(float v1, float v2, global float *v3) { *v3 = fmax(v1, v2); }",
               "kernel void k(float v1, global float *v2) { *v2 = sin(v1); }"}));
  CHECK(variants("built-ins",
                 "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\nvoid f(write_only image2d_t out, half4 a) { "
                 "write_imageh(out, (int2)0, a); }") ==
        these({"#pragma OPENCL EXTENSION cl_khr_fp16 : enable\nkernel void k(half4 v1, int2 v2, write_only image2d_t "
               "v3) { write_imageh(v3, v2, v1); }"}));
  CHECK(variants("built-ins", "float unused(float a) { return sin(a); } kernel void k() {}").empty());
  CHECK(variants("built-ins", "float f(float a) { float b; return sincos(a, &b); }").empty());
}

TEST_CASE("a declaration that nothing mentions goes, with what only it used") {
  CHECK(variants("declarations", "typedef int T; T f(T a) { return f(a); } kernel void k() {}", CleanUp::yes) ==
        these({"kernel void k() {}"}));
  CHECK(variants("declarations", "int f() { return 1; } kernel void k() { f(); }").empty());
}

TEST_CASE("a prototype goes, or its definition moves up") {
  CHECK(variants("declarations", "void f(); void f() {} kernel void k() { f(); }") ==
        these({"void f() {} kernel void k() { f(); }"}));
  CHECK(variants("declarations", "void f(); kernel void k() { f(); } void f() {}") ==
        these({"void f() {} kernel void k() { f(); }"}));
}

TEST_CASE("a kernel goes, with or without its helpers") {
  const std::string source =
      "void f() {} __attribute__((reqd_work_group_size(1, 1, 1))) kernel void a() { f(); } kernel void b() {}";
  CHECK(offers("kernels", source, "kernel void b() {}", CleanUp::yes));
  CHECK(offers("kernels", source, "void f() {} kernel void b() {}", CleanUp::no));
}

TEST_CASE("a function goes, and its calls get a value") {
  CHECK(variants("functions", "float f() { return 2; } void k(global float *p) { f(); *p = exp(f()); }") ==
        these({"void k(global float *p) { *p = exp(1.f); }"}));
}

TEST_CASE("a body is emptied, and still returns a value") {
  CHECK(variants("bodies", "int f(int a) { a++; return a * 2; }") == these({"int f(int a) { return a; }"}));
  CHECK(variants("bodies", "int f() { int a = 2; return a; }") == these({"int f() { return 1; }"}));
  CHECK(variants("bodies", "void f(int a) { a++; }") == these({"void f(int a) {}"}));
}

TEST_CASE("a helper becomes the kernel only if a kernel can take its parameters") {
  CHECK(variants("new-kernel", "static void f(int a) {} kernel void k() { f(1); }", CleanUp::yes) ==
        these({"kernel void f(int a) {}"}));
  CHECK(variants("new-kernel", "void f(int *a) {} kernel void k() { f(0); }").empty());
}

TEST_CASE("the last kernel may become a plain function") {
  CHECK(variants("plain-function", "__kernel void k() {}") == these({"void k() {}"}));
  CHECK(offers("plain-function", "void f() {} kernel void k() { f(); }", "void f() {}", CleanUp::yes));
  CHECK(variants("plain-function", "kernel void a() {} kernel void b() {}").empty());
}

TEST_CASE("an unused parameter goes from every declaration and call") {
  CHECK(variants("unused", "int f(int, int); int g() { return f(1, 2); } int f(int a, const int b) { return a; }") ==
        these({"int f(int); int g() { return f(1); } int f(int a) { return a; }"}));
}

TEST_CASE("a variable that is only written goes with its writes") {
  CHECK(variants("unused", "int f(int c) { int a = 1, t[2]; t[0] = 1; if (c) t[1] += t[0]; return a; }") ==
        these({"int f(int c) { int a = 1; if (c); return a; }"}));
}

TEST_CASE("an unused field goes from initialisers too") {
  CHECK(variants("unused", "struct S { int a; int b; }; int f() { struct S s = {1, 2}; return s.b; }") ==
        these({"struct S { int b; }; int f() { struct S s = {2}; return s.b; }"}));
}

TEST_CASE("a statement goes, and leaves a semicolon where one is needed") {
  CHECK(in_body("statements", "a(); if (c) b();") == these({"if (c) b();", "a();", "a(); if (c);"}));
}

TEST_CASE("the return that gives a function its value stays") {
  CHECK(variants("statements", "int f(int c) { if (c) return 1; return 2; }") ==
        these({"int f(int c) { return 2; }", "int f(int c) { if (c); return 2; }"}));
}

TEST_CASE("a return after a return goes") {
  CHECK(offers("statements", "int f() { return 1; return 2; }", "int f() { return 1; }"));
}

TEST_CASE("a variable whose only write goes becomes a parameter") {
  CHECK(offers("statements", "int f() { int x; x = 2; return x; }", "int f(int x) { return x; }"));
}

TEST_CASE("a label and its jumps go together") {
  CHECK(in_body("statements", "goto end; a(); end: b();").contains(spaced("a();")));
  CHECK(
      offers("statements", "void a(); void f() { goto end; end: a(); }", "void a(); void f() { a(); }", CleanUp::yes));
}

TEST_CASE("what a removed store alone used goes with it, the emptied loop too") {
  CHECK(offers("statements",
               "int g(int a) { return a; } void f(global int *p, int n) { int x = g(n); for (int i = 0; i < n; i++) { "
               "p[i] = x; } }",
               "void f() {}", CleanUp::yes));
}

TEST_CASE("an emptied branch goes if its condition only computes") {
  CHECK(offers("statements", "int g(int a) { a++; return a; } void f(global int *p) { if (g(1)) *p = 1; }",
               "void f() {}", CleanUp::yes));
  CHECK(offers("statements", "int g(global int *p) { return ++*p; } void f(global int *p) { if (g(p)) *p = 1; }",
               "int g(global int *p) { return ++*p; } void f(global int *p) { if (g(p)); }", CleanUp::yes));
}

TEST_CASE("an early return keeps its condition") { CHECK(in_body("branches", "if (c) return; a();").empty()); }

TEST_CASE("an if statement collapses to either branch") {
  CHECK(in_body("branches", "if (c) a(); else b();") == these({"a();", "b();", "if (c) a();"}));
}

TEST_CASE("a switch collapses to any of its cases") {
  CHECK(in_body("branches", "switch (c) { case 1: case 2: a(); break; default: b(); }") ==
        these({"{ a(); }", "{ b(); }"}));
}

TEST_CASE("unwrapping is a slight change only where the body runs once anyway") {
  const auto risk_of = [](const std::string& control) {
    for (const passes::Change& change : analysis_of(kernel_of("void f(int c, int *p) {" + control + "}")).changes) {
      if (change.pass == "loops") return change.risk;
    }
    return passes::Risk::full;
  };
  for (const char* once : {"do *p = 1; while (0);", "switch (1) { case 1: *p = 1; }"})
    CHECK(risk_of(once) == passes::Risk::slight);
  for (const char* other :
       {"do *p = 1; while (1);", "do { if (c) break; *p = 1; } while (0);", "switch (2) { case 1: *p = 1; }"})
    CHECK(risk_of(other) == passes::Risk::high);
}

TEST_CASE("a loop keeps the step of its counter") {
  CHECK(in_body("loops", "for (; c; c--) a();") == these({"a();"}));
  CHECK(in_body("loops", "for (; c; d--) a();") == these({"a();", "for (; c;) a();"}));
}

TEST_CASE("a loop or switch is unwrapped, and loses its own jumps only") {
  CHECK(in_body("loops", "while (c) { a(); break; }") == these({"{ a(); }"}));
  CHECK(in_body("loops", "switch (c) { case 1: a(); break; default: while (d) break; }")
            .contains(spaced("{ a(); while (d) break; }")));
  CHECK(
      in_body("loops", "\n#pragma unroll\nfor (int i = 0; i < 4; i++) g(i);").contains(spaced("{ int i = 0; g(i); }")));
  CHECK(in_body("loops", "for (; c;) a();") == these({"a();", "while (c) a();"}));
}

TEST_CASE("braces go where the grammar allows") {
  CHECK(in_body("blocks", "{ a(); b(); }") == these({"a(); b();"}));
  CHECK(in_body("blocks", "if (c) { a(); } else {}") == these({"if (c) a(); else {}", "if (c) { a(); } else;"}));
  CHECK(in_body("blocks", "if (c) { a(); b(); }").empty());
  CHECK(in_body("blocks", "({ a(); });") == these({"{ a(); }"}));
}

TEST_CASE("a call outlives the statement around it") {
  CHECK(in_body("effects", "while (atomic_inc(p) > 2) c++;") == these({"atomic_inc(p);"}));
}

TEST_CASE("a value is stored at once, and what followed goes") {
  CHECK(variants("early-store", "kernel void k(global int *p, float a) { float x = a * a; x += 2; *p = x; }",
                 CleanUp::yes) == these({"kernel void k(global float *v1, float a) { *v1 = a * a; }"}));
  CHECK(variants("early-store", "int f(int a) { int x = a * a; return x + 1; }") ==
        these({"int f(int a) { return a * a; }"}));
}

TEST_CASE("a built-in call or a loop is isolated, with its variables as parameters") {
  CHECK(variants("isolate", "kernel void k(global float *p) { float x = p[1]; if (x) p[2] = 2 * exp(x); }") ==
        these({"kernel void k(float x, global float *p) { *p = exp(x); }"}));
  CHECK(variants("isolate", "kernel void k(global int *p) { int n = *p; while (n--) p[n] = 0; *p = 1; }") ==
        these({"kernel void k(int n, global int *p) { while (n--) p[n] = 0; }"}));
}

TEST_CASE("a local variable becomes a parameter that a kernel can have") {
  CHECK(variants("parameters", "kernel void k(void) { float t[4] = {1}; t[1]++; }") ==
        these({"kernel void k(global float *t) { t[1]++; }"}));
  CHECK(variants("parameters", "int f() { uint x = 2 * 3; return x; } int g() { return f(); }") ==
        these({"int f(uint x) { return x; } int g() { return f(1); }"}));
}

TEST_CASE("a constant that one function uses becomes its parameter") {
  CHECK(variants("parameters", "constant int n = 3; int f() { return n; }") == these({"int f(int n) { return n; }"}));
  CHECK(variants("parameters", "constant int n = 3; int f() { return n; } int g() { return n; }").empty());
}

TEST_CASE("a vector that only a built-in takes becomes a scalar constant") {
  CHECK(offers("variables", "float4 f(float4 a) { return pow(a, a); }", "float4 f() { return pow(1.f, 1.f); }"));
}

TEST_CASE("a variable becomes another, a load, or a constant") {
  CHECK(offers("variables", "int f(int a, int b) { return a + b; }", "int f(int a) { return a + a; }"));
  CHECK(offers("variables", "void f(global int *p, int b) { p[1] = b; }", "void f(global int *p) { p[1] = *p; }"));
  CHECK(offers("variables", "int f(global int *p, int i) { i++; return p[i] / i; }",
               "int f(global int *p) { return p[0] / 1; }"));
}

TEST_CASE("a variable is inlined, in parentheses where they are needed") {
  CHECK(in_body("inline-variable", "int x = c + d; *p = x * 2;") == these({"*p = (c + d) * 2;"}));
  CHECK(in_body("inline-variable", "int x = c + d; x++; *p = x;").empty());
}

TEST_CASE("initialisers are cut, or joined with their declaration") {
  CHECK(in_body("initialisers", "int t[] = {1, 2, 3};") ==
        these({"int t[] = {1};", "int t[] = {2, 3};", "int t[] = {1, 3};", "int t[] = {1, 2};"}));
  CHECK(in_body("initialisers", "int4 v = (int4)(c, d, 1, 2);") == these({"int4 v = (int4)(c);"}));
  CHECK(in_body("initialisers", "int x; a(); x = c;") == these({"a(); int x = c;"}));
}

TEST_CASE("an expression becomes an operand of a fitting type") {
  CHECK(in_body("operands", "*p = c ? g(d) : 2;") ==
        these({"*p = c;", "*p = g(d);", "*p = 2;", "*p = c ? d : 2;", "c ? g(d) : 2;"}));
  CHECK(variants("operands", "float f(float4 v) { return exp(v.x); }") == these({"float f(float4 v) { return v.x; }"}));
}

TEST_CASE("a loop's condition never becomes a constant") {
  CHECK(in_body("operands", "while (c < 4) a();") == these({"while (c) a();"}));
  CHECK(in_body("values", "while (d < 4) d--;") == these({"while (d) d--;"}));
}

TEST_CASE("an expression becomes an opaque value or a typed constant") {
  const std::string source = "kernel void k(global float4 *p) { *p = exp(p[1] * p[2]); }";
  CHECK(offers("values", source, "kernel void k(float4 v1, global float4 *p) { *p = exp(v1); }"));
  CHECK(offers("values", source, "kernel void k(global float4 *p) { *p = exp((float4)1); }"));
}

TEST_CASE("an image and its sampler go with their last use") {
  CHECK(offers("values",
               "constant sampler_t s = 0; kernel void k(read_only image2d_t in, global float4 *p) { *p = "
               "read_imagef(in, s, (int2)(0, 1)); }",
               "kernel void k(global float4 *p) { *p = 1; }", CleanUp::yes));
}

TEST_CASE("the statements of a block literal are cut like any others") {
  CHECK(variants("statements", "void f(global int *p) { ^{ *p = 1; }(); }", CleanUp::no, {{.flags = {"-cl-std=CL2.0"}}})
            .contains(spaced("void f(global int *p) { ^{}(); }")));
}

TEST_CASE("a function loses its result, or returns what it stored") {
  CHECK(variants("results", "int f(global int *p) { return atomic_inc(p); }") ==
        these({"void f(global int *p) { atomic_inc(p); }"}));
  CHECK(variants("results", "void f(global float *p, float x) { *p = exp(x); }", CleanUp::yes) ==
        these({"float f(float x) { return exp(x); }"}));
  CHECK(variants("results", "void f(int *p, int c) { if (c) { *p = c; return; } if (c > 2) return; }") ==
        these({"int f(int c) { if (c) { return c; } if (c > 2) return 1; return 1; }"}));
  CHECK(variants("results", "void f(int *p, int c) { while (c--) *p = c; }").empty());
  CHECK(offers("results", "float f(float4 v) { return exp(v).x; }", "float4 f(float4 v) { return exp(v); }"));
}

TEST_CASE("a function is inlined, unless it calls itself") {
  CHECK(variants("inline-call", "int f(int a) { return a + 1; } int g(int y) { return f(y) * 2; }") ==
        these({"int g(int y) { return (y + 1) * 2; }"}));
  CHECK(variants("inline-call", "void f(global int *q, int a) { q[a] = a; } void g(global int *p) { f(p, *p + 1); }") ==
        these({"void g(global int *p) { { int a = *p + 1; p[a] = a; } }"}));
  CHECK(variants("inline-call", "int f(int a) { return f(a); }").empty());
}

TEST_CASE("typedefs, enums and structs of one field are inlined") {
  CHECK(variants("inline-type", "typedef unsigned int T; T f(T a);") == these({"uint f(uint a);"}));
  CHECK(variants("inline-type", "typedef int row[4]; void f() { row r; }") == these({"void f() { int r[4]; }"}));
  CHECK(variants("inline-type", "enum { N = 3 }; int f() { return N; }") == these({"int f() { return 3; }"}));
  CHECK(variants("inline-type", "struct S { int a; }; int f(struct S s) { return s.a; }") ==
        these({"int f(int s) { return s; }"}));
}

TEST_CASE("arrays, structs and vectors become scalars") {
  CHECK(offers("scalars", "int f(int i) { int t[2] = {i, 2}; return t[i]; }", "int f(int i) { int t = i; return t; }"));
  CHECK(offers("scalars", "struct S { int a, b; }; int f(struct S s) { return s.b; }", "int f(int s) { return s; }",
               CleanUp::yes));
  CHECK(offers("scalars", "float4 f(float4 v) { return v * v.x; }", "float f(float v) { return v * v; }"));
  CHECK(offers("scalars", "float4 f() { return exp((float4)1); }", "float f() { return exp(1.f); }"));
}

TEST_CASE("an array or struct is split where each use is of one fixed part") {
  CHECK(in_body("split", "int t[8]; t[2] = c; t[5] = d; *p = t[2] + t[5];") ==
        these({"int v1; int v2; v1 = c; v2 = d; *p = v1 + v2;"}));
  CHECK(variants("split", "struct S { int a; float b; }; int f(struct S s) { return s.a + s.b; }", CleanUp::yes) ==
        these({"int f(int v1, float v2) { return v1 + v2; }"}));
  CHECK(in_body("split", "int t[8]; t[2] = c; *p = t[d];").empty());
  CHECK(in_body("split", "volatile int t[8]; t[2] = c;").empty());
}

TEST_CASE("two arrays of one type become one of their total size") {
  CHECK(in_body("merge-arrays", "int t[2 * 4]; if (c) { int u[4]; u[c] = t[d]; }") ==
        these({"int t[12]; if (c) { t[c] = t[d]; }"}));
  CHECK(in_body("merge-arrays", "int t[8], u[4]; u[c] = t[d];") == these({"int t[12]; t[c] = t[d];"}));
  CHECK(in_body("merge-arrays", "{ int t[8]; t[c] = 1; } int u[4]; u[c] = 1;").empty());
  CHECK(in_body("merge-arrays", "int t[8]; float u[4]; int v[1] = {1}; u[c] = t[d] = *v;").empty());
  CHECK(in_body("merge-arrays", "typedef int row[8]; row t; row u; u[c] = t[d];").empty());
}

TEST_CASE("an address space goes only where no caller or callee depends on it") {
  CHECK(offers("scalars", "void f(global int *p) { p[1] = p[2]; }", "void f(int *p) { p[1] = p[2]; }"));
  CHECK(variants("scalars", "void f(global int *p) { atomic_inc(p); }").empty());
}

TEST_CASE("notation gets shorter") {
  CHECK(in_body("notation", "p[0] = (c) * (c + d);") == these({"*p = (c) * (c + d);", "p[0] = c * (c + d);"}));
  CHECK(in_body("notation", "p[0]++; (*p)--;").empty());
  CHECK(in_body("notation", "*p = (c && d) ? 1 : (c = 2);") == these({"*p = c && d ? 1 : (c = 2);"}));
}

TEST_CASE("qualifiers and attributes go") {
  CHECK(variants("qualifiers", "kernel void k(global const int *p) { unsigned int x __attribute__((aligned(8))); }") ==
        these({"kernel void k(global int *p) { unsigned int x __attribute__((aligned(8))); }",
               "kernel void k(global const int *p) { uint x __attribute__((aligned(8))); }",
               "kernel void k(global const int *p) { unsigned int x; }"}));
}

TEST_CASE("constants are folded") {
  CHECK(in_body("constants", "int t[(3 + 1) * 2]; c = 2 << 3;") ==
        these({"int t[8]; c = 2 << 3;", "int t[(3 + 1) * 2]; c = 16;"}));
}

TEST_CASE("a call that an increment keeps alive is stored in a volatile") {
  CHECK(variants("volatile-store", "void f(global int *p) { ++p[get_local_id(0)]; }") ==
        these({"void f(global int *p) { volatile ulong v1 = get_local_id(0); }"}));
}

TEST_CASE("sizes and bounds are bisected, and long numbers shortened") {
  CHECK(in_body("counts", "int t[64];") == these({"int t[1];", "int t[32];"}));
  CHECK(in_body("counts", "int t[4000];") == these({"int t[1];", "int t[2000];", "int t[3000];"}));
  CHECK(in_body("counts", "for (; c < 2; c++);") == these({"for (; c < 1; c++);"}));
  CHECK(in_body("numbers", "c = 2.71828f;") == these({"c = 3.f;"}));
}

TEST_CASE("changes that could raise a count are marked") {
  const passes::Kernel kernel = kernel_of("void f(global int *p) { for (int i = 6; i < 8; i += 2) p[i + 1] = 0; }");
  for (const passes::Change& change : analysis_of(kernel).changes) {
    const std::string first = kernel.tokens[change.edits.front().span.begin].text;
    if (change.pass == "counts" || change.pass == "statements") CHECK_FALSE(change.may_enlarge);
    if (change.pass == "loops" && first == "i") CHECK(change.may_enlarge);
  }
}

TEST_CASE("no change of a threshold search makes a named count larger") {
  const std::string type = GENERATE("const int", "int");
  const passes::Kernel kernel = kernel_of("void f(global int *p) { " + type + " m = 9000; " + type +
                                          " n = 8000 - 7996; for (int i = 0; i < n; i++) p[i] = m; }");
  const passes::Analysis analysis = analysis_of(kernel);
  for (const passes::Change& change : analysis.changes) {
    passes::Draft draft(kernel, analysis.removable);
    if (change.may_enlarge || !draft.add(change, CleanUp::no)) continue;
    const std::string text = spaced(draft.apply());
    INFO(change.pass << ": " << text);
    for (const char* larger : {"i < m", "n = 8000 ;", "n = 7996 ;", "n = m", "i < n ; )"})
      CHECK(text.find(larger) == std::string::npos);
  }
}

TEST_CASE("a macro that ends a list or a block gives no change outside the kernel") {
  const passes::Kernel kernel = kernel_of(
      "#define TWO 3, 4\n#define END p[2] = 0; }\n"
      "void f(global int *p) { int t[] = {1, 2, TWO}; if (*p) { int x = abs(p[1]); *p = t[x]; END }");
  const auto size = static_cast<passes::Index>(kernel.tokens.size());
  for (const passes::Change& change : analysis_of(kernel).changes) {
    for (const passes::Edit& edit : change.edits) CHECK(edit.span.end <= size);
    for (const passes::Index token : change.needs) CHECK(token < size);
  }
}

TEST_CASE("a macro's empty argument survives a change elsewhere") {
  CHECK(offers("declarations", "#define F(a, b) a b\nint g(); kernel void k() { F(1,); }",
               "#define F(a, b) a b\nkernel void k() { F(1,); }"));
}

TEST_CASE("a pragma goes, and a conditional collapses") {
  CHECK(variants("directives", "#pragma x\n#if A\nint a();\n#else\nint b();\n#endif\n") ==
        these({"#if A\nint a();\n#else\nint b();\n#endif\n", "#pragma x\n", "#pragma x\nint a();",
               "#pragma x\nint b();"}));
}

TEST_CASE("lines and tokens go only from text that Clang cannot parse") {
  CHECK(variants("lines", "void f() { @a; b; }") == these({"", "void f() { b; }", "void f() { @a; }"}));
  CHECK(variants("tokens", "@(a);") == these({"(a);", "@();", "@a;", "@(a)"}));
  CHECK(variants("lines", "void f() { 1; }").empty());
  CHECK(variants("tokens", "void f() { 1; }").empty());
}

TEST_CASE("code that the user wants kept stays") {
  CHECK(variants("statements", "void a(); void b(); void f() {\n// clshrink: keep\na();\n// clshrink: end\nb();\n}") ==
        these({"void a(); void b(); void f() { a(); }"}));
}

TEST_CASE("code that only Clang's extensions allow is a fault") {
  CHECK(faults_of(kernel_of("struct Ring { int head; int slot[4]; };")).empty());
  for (const char* text : {"struct Ring { int head; int slot[]; };", "struct Ring { int head };", "struct Ring {};",
                           "void f() { end: }", "int f(int x) { return x ?: 1; }", "void f() { int a[2] = {}; }"}) {
    INFO(text);
    CHECK_FALSE(faults_of(kernel_of(text)).empty());
  }
}

}  // namespace
}  // namespace clshrink::test
