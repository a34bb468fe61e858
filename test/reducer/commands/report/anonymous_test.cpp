// What an anonymous report hides, what it keeps, and its last gate.
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <re2/re2.h>

#include "reducer/commands/report/anonymise.h"
#include "reducer/commands/report/formats.h"
#include "reducer/commands/report/literals.h"
#include "reducer/commands/report/renamer.h"
#include "test/support/report_fixture.h"

namespace clshrink::test {
namespace {

// The strings of the running program count as ordinary words, so a private one must not be among them.
std::string backwards(const std::string& word) { return {word.rbegin(), word.rend()}; }

std::string with_stand_ins(const std::string& code) {
  const passes::Options cuda{.extension = ".cu", .command = {.reads_toolkit_headers = false}};
  return Renamer(find_names(passes::FindNames{code, cuda, false}), {}, code).kernel({});
}

// Gives what `report` printed. The compiler is a script that fails if the kernel has a popcount.
std::string report_anonymously(const ReportFixture& desk, const std::string& failure, const Argv& more = {},
                               const std::string& arguments = "") {
  desk.write("k.cl", "kernel void zz_quote(global int *p) { p[0] = popcount(p[1]) / 1000003; }\n");
  desk.write_script("zz_cc", "grep -q popcount $1 || exit 0\n" + failure);
  desk.reduce_nothing(Argv{"k.cl", "--command", "./zz_cc {} " + arguments} + more);
  return desk.clshrink({"report", "result", "--anonymise"});
}

}  // namespace

TEST_CASE("the gate finds a word of the input wherever a report can hold it") {
  const std::string name = backwards("xalbroz"), number = backwards("1375.0");
  InputWords input;
  input.add_code(fmt::format("float {}_rate(int size) {{ return {}f; }}", name, number));
  const auto files_with = [](const std::string& text) {
    const std::string zip = as_zip({{"argument0.bin", std::string("\0\1", 2) + text}});
    return std::vector<FileSet>{{{"report.md", text}},
                                {{text, ""}},
                                {{"repro.zip", zip}},
                                {{"repro.zip", as_zip({{text, ""}})}},
                                {{"email.eml", as_email({"title", {{"Kernel", "", text}}}, {})}},
                                {{"email.eml", as_email({"caf\xC3\xA9 " + text, {{"Kernel"}}}, {})}},
                                {{"email.eml", as_email({"title", {{"Kernel"}}}, {{"repro.zip", zip}})}}};
  };
  for (const std::string& leak : {name, "_Z12" + name + "_ratei", "lib" + name + ".so", "-D" + name, "=" + number})
    for (const FileSet& files : files_with(leak)) CHECK_THROWS_AS(refuse_leaks(files, input), Leak);
  for (const std::string& honest : {std::string("the size of a float"), "1" + number, name + "ish"})
    for (const FileSet& files : files_with(honest)) CHECK_NOTHROW(refuse_leaks(files, input));
  input.allow("the name " + name + "_rate");
  CHECK_NOTHROW(refuse_leaks({{"report.md", name + "_rate"}}, input));
}

TEST_CASE("a report is the same if the user's names are the words of that report") {
  ReportFixture desk;
  desk.environment = fake_driver("crash words=popcount");
  const std::string kernel = "kernel void a(global int *p) { p[0] = popcount(p[1]); }\n";
  const auto report_of = [&](const std::string& source) {
    std::filesystem::remove_all(desk / "result");
    desk.reduce_nothing({desk.write("k.cl", source)});
    desk.clshrink({"report", "result", "--anonymise"});
    return desk.report_file("report.md");
  };
  const std::string first = report_of(kernel);
  std::set<std::string> words = words_in_text(desk.whole_report());
  std::erase_if(words, [](const std::string& word) { return RE2::FullMatch(word, R"((fn|v)\d+)"); });
  CHECK(report_of(fmt::format("#if 0\n{}\n#endif\n{}", fmt::join(words, "\n"), kernel)) == first);
}

TEST_CASE("a table is hidden in any spelling, even if its entries are small") {
  CHECK(with_stand_ins("int t[]{7, 0, 5};") == "int name1[]{1, 2, 3};\n");
  CHECK(with_stand_ins("T t = {{'k', 'e'}, {'y', 9}};") == "name1 name2 = {{1, 2}, {3, 4}};\n");
  CHECK(with_stand_ins("void f() { g(8, -3, 0, 6); }") == "void name1() { name2(1, -2, 3, 4); }\n");
  CHECK(with_stand_ins("void f() { g(8, 1, 1); a[3] = 0; }") == "void name1() { name2(8, 1, 1); name3[3] = 0; }\n");
}

TEST_CASE("the strings that the language asks for stay") {
  CHECK(with_stand_ins(R"(extern "C" void f() { asm("mov" : "=r"(a)); })") ==
        R"(extern "C" void name1() { asm("" : "=r"(name2)); })" + std::string("\n"));
}

TEST_CASE("stand-ins for numbers keep their suffixes, and integers their order") {
  const std::map<std::string, std::string> expected{
      {"37u", "10u"}, {"0x25", "10"}, {"100", "65"}, {"1'000'003", "66"}, {"6.4417e-9f", "1.25f"}};
  CHECK(small_stand_ins({"3", "37u", "0x25", "64", "100", "1'000'003", "0.5f", "6.4417e-9f"}) == expected);
}

TEST_CASE("a number whose size the failure needs is replaced by a made-up one of that size") {
  const ReportFixture desk;
  const std::string said =
      report_anonymously(desk, R"(! grep -qE '\w{7};' $1 || { echo 'LLVM ERROR: boom'; exit 1; })");
  CHECK(contains(said, "the rough size of the number 1000003"));
  CHECK(contains(desk.report_file("kernel.cl.txt"), "/ 0xfaaab;"));
}

TEST_CASE("a mangled name in the failure's message does not keep the name") {
  const ReportFixture desk;
  const Argv flags = GENERATE(Argv{}, Argv{"--match", "symbol _Z8zz_quotePi"});
  report_anonymously(
      desk, R"(f=$(grep -oP 'void \K\w+' $1); echo "LLVM ERROR: Cannot find symbol _Z${#f}${f}Pi"; exit 1)", flags);
  CHECK(contains(desk.report_file("report.md"), "Cannot find symbol _Z3fn1Pi"));
  CHECK_FALSE(contains(desk.whole_report(), "zz_"));
}

TEST_CASE("a command keeps its plain options and those that the failure needs, without their names and numbers") {
  const ReportFixture desk;
  const std::string said = report_anonymously(
      desk, R"(case $* in *-fPIC*--define-macro=*) echo 'LLVM ERROR: boom'; exit 1; esac)", {},
      "-O3 -Xcompiler -DZZ_A=1 -arch sm_90 -Xcompiler=-DZZ_B=zz_c,-fPIC --zz-mode --define-macro=ZZ_RATE=0.0731");
  const std::string command =
      "./file1 kernel.cl -O3 -arch sm_90 -Xcompiler=-Dname1=name2,-fPIC --define-macro=name3=1.25\n";
  CHECK(contains(said, "the command: " + command));
  CHECK(contains(desk.report_file("report.md"), command));
}

TEST_CASE("a variable stays only if the failure needs it, even while the user's shell still sets it") {
  ReportFixture desk;
  desk.environment = {{"ZZ_IDLE", "1"}, {"STRICT", "zz_yes"}};
  const std::string said = report_anonymously(desk, R"([ -z "$STRICT" ] || { echo 'LLVM ERROR: boom'; exit 1; })",
                                              {"--env", "ZZ_IDLE", "--env", "STRICT"});
  CHECK(contains(said, "the variable STRICT=name1"));
  CHECK(contains(desk.report_file("report.md"), "env STRICT=name1 ./file1 kernel.cl\n"));
}

TEST_CASE("a private stage has no name in the report, and a needless launcher is left out") {
  const ReportFixture desk;
  desk.write("k.cu", "__global__ void k(int *p) { *p = __builtin_popcount(*p); }\n");
  std::filesystem::copy_file("/bin/cat", desk / "zz-opt");
  desk.write_script("zz_launch", R"(shift; exec "$@")");
  desk.write_script("nvcc", fmt::format("grep -qs popcount $1 || exit 0\necho 'LLVM ERROR: boom'; {} /; exit 1",
                                        (desk / "zz-opt").string()));
  desk.reduce_nothing({"k.cu", "--command", "./zz_launch zz_queue ./nvcc {} -nocudainc"});
  desk.clshrink({"report", "result"});
  if (skipped_unless(contains(desk.report_file("report.md"), "zz-opt"), "stages cannot be traced here")) return;
  desk.clshrink({"report", "result", "--anonymise"});
  CHECK(contains(desk.report_file("report.md"), "\nnvcc kernel.cu\n"));
  CHECK_FALSE(contains(desk.whole_report(), "zz"));
}

TEST_CASE("a header in a folder of the system is the toolkit's only if it has the maker's notice") {
  const Folder toolkit;
  toolkit.write("include/cuda_runtime.h", "// Copyright 2020 NVIDIA Corporation\n");
  toolkit.write("include/cuda_extra.h", "// Copyright 2020 NVIDIA Corporation\nint public_call();\n");
  toolkit.write("include/cuda_mine.h", "// Tuned for NVIDIA\nint private_call();\n");
  const passes::Options options{.extension = ".cu", .command = {.toolkit_folders = {toolkit.path().string()}}};
  const std::string code =
      "#include <cuda_extra.h>\n#include <cuda_mine.h>\n#include <stdint.h>\nint32_t a = public_call() + "
      "private_call();";

  const passes::Source source = read_source(passes::Read{toolkit.write("k.cu", code), {options}});
  REQUIRE(source.files.size() == 2);
  CHECK(source.files[1].path == toolkit / "include/cuda_mine.h");
  CHECK(Renamer(find_names(passes::FindNames{code, options}), {}, code).kernel({}) ==
        "#include <cuda_extra.h>\n#include <name1.h>\n#include <stdint.h>\nint32_t v1 = public_call() + name2();\n");
}

TEST_CASE("a private header that the reduced kernel still includes is pasted in and renamed") {
  ReportFixture desk;
  desk.environment["CPLUS_INCLUDE_PATH"] = desk / "sdk";
  desk.write("sdk/zz_sdk.h", "__device__ int zz_mix(int n) { return n * 7031001; }\n");
  desk.write("k.cu", "__global__ void k(int *p) { *p = __builtin_popcount(*p); }\n");
  const std::string command = desk.compiler("! grep -q popcount $1 || { echo 'LLVM ERROR: boom'; exit 1; }");
  desk.reduce_nothing({"k.cu", "--command", command + " -nocudainc"});
  desk.write("result/reduced.cu",
             "#include <zz_sdk.h>\n__global__ void k(int *p) { *p = zz_mix(__builtin_popcount(*p)); }");
  CHECK(contains(desk.clshrink({"report", "result", "--anonymise"}), "zz_sdk.h, which is not the toolkit's"));
  CHECK(contains(desk.report_file("kernel.cu.txt"), "int fn1(int v1) { return v1 * 10; }"));
  CHECK_FALSE(contains(desk.whole_report(), "zz_"));
}

TEST_CASE("a header that only the command brings in is pasted in and renamed") {
  ReportFixture desk;
  const auto [include, option] =
      GENERATE(table<std::string, std::string>({{"", "-include sdk/zz_sdk.h"}, {"#include <zz_sdk.h>\n", ""}}));
  desk.environment["C_INCLUDE_PATH"] = desk / "sdk";
  desk.write("sdk/zz_sdk.h", "int zz_mix(int n) { return popcount(n); }\n");
  desk.write("k.cl", include + "kernel void k(global int *p) { *p = zz_mix(*p); }\n");
  const std::string command = desk.compiler(
      R"([ $(cpp -P -x c "$@" | grep -c 'popcount\|p = ') = 2 ] || exit 0; echo 'LLVM ERROR: boom'; exit 1)");
  desk.reduce_nothing({"k.cl", "--command", command + ' ' + option});
  desk.clshrink({"report", "result", "--anonymise"});
  CHECK(contains(desk.report_file("kernel.cl.txt"), "int fn1(int v1) { return popcount(v1); }"));
  CHECK_FALSE(contains(desk.whole_report(), "zz_"));
}

TEST_CASE("a string whose form the failure needs loses its words") {
  const ReportFixture desk;
  desk.write("k.cl", R"(kernel void k(int n) { printf("zzq total %lld\n", n); printf("zzq select", n); })");
  const std::string command = desk.compiler("grep -q %lld $1 && grep -q select $1 || exit 0; kill -SEGV $$");
  desk.reduce_nothing({"k.cl", "--command", command});
  CHECK(contains(desk.clshrink({"report", "result", "--anonymise"}), R"(the string "xxx select")"));
  CHECK(contains(desk.report_file("kernel.cl.txt"), R"("xxx xxxxx %lld\n")"));
}

}  // namespace clshrink::test
