// The target gets what the user gave.
#include "test/support/report_fixture.h"

namespace clshrink::test {

using namespace std::string_literals;

TEST_CASE("the first build gets the file's own bytes") {
  const ReportFixture desk;
  desk.write("k.cl", "\xEF\xBB\xBF// caf\xE9\r\nkernel void a() {}\0"s);
  desk.clshrink({"check", "k.cl", "--command", "cmp {} k.cl"});
}

TEST_CASE("a dumped source that ends in a NUL builds on a real driver") {
  const ReportFixture desk;
  desk.write("a.h", "int one() { return 1; }\0\n"s);
  desk.write("k.cl", "#include \"a.h\"\nkernel void a(global int *p) { *p = one(); }\n\0"s);
  desk.write("plain.cl", "kernel void a() {}\n\0\r\n"s);
  for (const char* file : {"k.cl", "plain.cl"}) desk.clshrink({"check", file, "--device", "pocl"});
}

TEST_CASE("a command gets the file's extension, in the report's steps too") {
  const ReportFixture desk;
  desk.write("k.clcpp",
             "template <class T> T twice(T x) { return x + x; }\nkernel void k(global int *p) { *p = twice(*p); }\n");
  desk.clshrink({"check", "k.clcpp", "--command", "clang-19 -target spir64 -fsyntax-only {}"});
  desk.reduce_nothing({"k.clcpp", "--command", desk.compiler("case $1 in *.clcpp) ! grep twice $1;; esac")});
  CHECK(read(desk / "result/reduced.clcpp") == read(desk / "result/reduced.cl"));
  desk.clshrink({"report", "result"});
  CHECK(contains(desk.follow_steps().output, "T twice"));
}

TEST_CASE("in quotes, {options} is the one string that was given") {
  const ReportFixture desk;
  desk.write("k.cl", "kernel void k() {}");
  desk.compiler("echo \"<$2>\"; exit 1");
  CHECK(contains(
      desk.clshrink({"check", "k.cl", "--options=-DA='a'  -D B", "--command", "./compiler {} \"{options}\""}, 1),
      "<-DA='a'  -D B>"));
}

TEST_CASE("a script gets the headers of a branch that only its compiler takes") {
  const ReportFixture desk;
  desk.write("amd.h", "int lane(void) { return __builtin_amdgcn_workitem_id_x(); }\n");
  desk.write("k.cl", "#ifdef __AMDGCN__\n#include \"amd.h\"\n#endif\nkernel void k(global int *o) { *o = lane(); }\n");
  desk.write_script(
      "t.sh",
      "clang-19 -target amdgcn-amd-amdhsa -mcpu=gfx900 -nogpulib -S -emit-llvm k.cl -o - | grep -q amdgcn.workitem");
  desk.clshrink({"check", "k.cl", "--test", "t.sh"}, 1);
}

TEST_CASE("an include that leaves a linked folder finds what the compiler would") {
  const ReportFixture desk;
  desk.write("real/inc/op.h", "#define OP popcount\n");
  desk.write("real/src/k.cl", "#include \"../inc/op.h\"\nkernel void a(global int *p) { *p = OP(*p); }\n");
  std::filesystem::create_directory_symlink("real/src", desk / "src");
  Argv spec = desk.sample_job();
  spec[0] = GENERATE("src/k.cl", "src/../src/k.cl");
  desk.reduce_nothing(spec);
  CHECK(contains(read(desk / "result/reduced.cl"), "popcount"));
}

TEST_CASE("a folder named include is searched only if -I names it") {
  const ReportFixture desk;
  desk.write("include/a.h", "#define ONE 1\n");
  desk.write("k.cl", "#include \"a.h\"\nkernel void a(global int *p) { *p = ONE; }\n");
  CHECK(contains(desk.clshrink({"check", "k.cl", "--device", "pocl"}, 2), "cannot find the header"));
  desk.clshrink({"check", "k.cl", "--device", "pocl", "--options=-Iinclude"});
}

TEST_CASE("a raw string around the kernel is named") {
  const ReportFixture desk;
  desk.write("k.opencl", "// For the host.\nR\"(\nkernel void fill() {}\n)\"\n");
  for (const char* command : {"check", "reduce"})
    CHECK(contains(desk.clshrink({command, "k.opencl", "--device", "pocl"}, 1), "raw string"));
}

TEST_CASE("a capture is replayed with the program's own option string") {
  const ReportFixture desk;
  desk.write("k.cl", "kernel void k(global int *p) { *p = SEP + F(1, 2); }");
  CHECK(contains(desk.capture("Portable", {"options", "-DSEP='a' -D \"F(a, b)=a+b\"", "build", "k.cl"}), "build: 0"));
  desk.clshrink({"check", desk.captured("k-")});
}

TEST_CASE("a capture is not replayed on another platform's device of the same name") {
  ReportFixture desk;
  desk.environment = fake_driver();
  desk.write("k.cl", "kernel void k() {}");
  desk.capture("Fake", {"build", "k.cl"});
  const std::string file = desk.captured("k-") + "/capture.json";
  nlohmann::json record = desk.json(file);
  record["device"]["platform"] = "Clover";
  desk.write(file, record.dump());
  CHECK(contains(desk.clshrink({"check", desk.captured("k-")}, 3), "on the platform 'Clover'"));
}

TEST_CASE("a name that is not UTF-8 survives in a result and in a batch") {
  const ReportFixture desk;
  Argv spec = desk.sample_job();
  spec[0] = desk.write(
      "j\xF6rg/gr\xF6\xDF"
      "e.cl",
      read(desk / "k.cl"));
  desk.reduce(spec);
  desk.reduce(spec);
  desk.clshrink({"explain", "result"});
  desk.clshrink(Argv{"batch", "-o", "night"} + spec);
  desk.clshrink({"batch", "night", "-o", "again"});
  CHECK(desk.json("again/summary.json")["rechecks"][0]["status"] == "same");
}

TEST_CASE("a batch takes an extension in any letter case") {
  const ReportFixture desk;
  Argv spec = desk.sample_job();
  desk.write("in/K.CL", read(desk / "k.cl"));
  spec[0] = desk.write("NIGHT.JSON", R"({"format": 1, "kernels": [{"kernel": "in"}]})");
  desk.clshrink(Argv{"batch", "-o", "night"} + spec);
  CHECK(desk.json("night/summary.json")["findings"].size() == 1);
}

TEST_CASE("a driver may bring its own C++ library, and one that does not load is named with the reason") {
  ReportFixture desk;
  CHECK_FALSE(contains(desk.run({"ldd", in_build("clshrink-worker")}).output, "libstdc++"));
  desk.write("vendors/broken.icd", "libno-such-driver.so\n");
  desk.environment["OCL_ICD_VENDORS"] = desk / "vendors";
  const std::string reason = "broken.icd does not load: libno-such-driver.so: cannot open";
  CHECK(contains(desk.clshrink({"devices"}), reason));
  CHECK(contains(desk.clshrink({"check", desk.write("k.cl", "kernel void k() {}")}, 3), reason));
}

}  // namespace clshrink::test
