// `clshrink fix`.
#include "test/support/capture_fixture.h"
#include "test/support/fake_driver.h"

namespace clshrink::test {

namespace fs = std::filesystem;

TEST_CASE("a real blow-up gets a checked fix, with no reduction first") {
  const Shell shell;
  const std::string kernel = R"(static inline __attribute__((always_inline)) ulong fold(ulong x, ulong n) {
#pragma unroll
  for (int bit = 0; bit < 16; bit++) x = (x * x + bit) % n;
  return x;
}
#define FOUR(code) code code code code
#define ROUND *p += fold(*p, *p | 1);
kernel void k(global ulong *p) {
  p += get_global_id(0);
  FOUR(FOUR(ROUND ROUND))
}
)";
  const Argv spec{shell.write("k.cl", kernel), "--ocloc", "skl", "--max-memory", "200M"};
  if (skipped_unless(shell.fails_on_bare_compiler(spec), "no ocloc here needs that much memory")) return;
  const std::string output = shell.clshrink(Argv{"fix"} + spec);
  INFO(output);
  const auto best = shell.json("k.fix/fixes.json")["fixes"][0];
  CHECK(best["output"] == "same output");
  CHECK_FALSE(contains(output, "Run time"));
  CHECK(best["changed_lines"] <= 6);
  CHECK(read(shell / "k.cl") == kernel);
  CHECK_FALSE(shell.fails_on_bare_compiler({"k.fix/best/k.cl", "--ocloc", "skl", "--max-memory", "200M"}));

  REQUIRE(shell.run({"patch", "-p1", "--binary", "-i", "k.fix/" + best["guarded_patch"].get<std::string>()}).code == 0);
  CHECK_FALSE(shell.fails_on_bare_compiler(spec));
  CHECK(contains(shell.clshrink(Argv{"fix"} + spec, 1), "nothing to fix"));
}

TEST_CASE("a huge table gets advice and no fix") {
  const Shell shell;
  shell.write("k.cl",
              "constant int table[1 << BITS] = {1};\nkernel void k(global int *p) { *p = table[*p] + VARIANT; }");
  if (skipped_unless(shell.fails_on_bare_compiler(
                         {"k.cl", "--ocloc", "skl", "--max-memory", "300M", "--options=-DBITS=27 -DVARIANT=4"}),
                     "no ocloc here runs out of memory on a table"))
    return;
  const std::string output =
      shell.clshrink({"fix", "k.cl", "--ocloc", "skl", "--max-memory", "300M", "--options=-DBITS=27 -DVARIANT=4"}, 1);
  INFO(output);
  CHECK(contains(output, "table of 512 MB as a buffer, so that the compiler never sees it: table at k.cl:1"));
  CHECK(contains(output, "is the largest that builds"));
  CHECK_FALSE(contains(output, "VARIANT"));
  CHECK(contains(output, "Did not help"));
}

// No real compiler fails on demand at these exact counts.
TEST_CASE("fixes are combined and cut down, and a patch keeps a file's line ends") {
  const Shell shell;
  shell.write(
      "lib.h",
      "uint one(uint x) { return x + 1; }\r\nuint sum(uint x) {\r\n  for (int i = 0; i < 16; i++) x += one(i);\r\n"
      "  for (int i = 0; i < 2; i++) x *= 3;\r\n  return x;\r\n}\r\n");
  shell.write(
      "k.cl",
      "#include \"lib.h\"\nkernel void k(global uint *p) { p[get_global_id(0)] = sum(p[get_global_id(0)]); }\n");
  const std::string command = shell.compiler(R"sh(grep -q sum $1 || exit 0
    grep -q 'noinline)) uint one' $1 && grep -A1 'unroll [124]\b' $1 | grep -q 'i < 16' && exit 0; echo 'LLVM ERROR: boom'; exit 1)sh");
  const std::string output = shell.clshrink({"fix", "k.cl", "--command", command, "-o", "out"});
  INFO(output);
  CHECK(contains(output, "noinline together with unrolling only 4 times"));
  const std::string fixed = read(shell / "out/best/lib.h");
  CHECK(std::ranges::count(fixed, '\r') == 7);
  CHECK(std::ranges::count(fixed, '\n') == 7);
  CHECK_FALSE(fs::exists(shell / "out/best/k.cl"));
  CHECK(contains(shell.clshrink({"fix", "out/best/lib.h", "--command", command, "-o", "out"}, 2),
                 "lies in the output folder"));
}

TEST_CASE("a kernel that cannot be run is said not to have been, and a .sim file gives the data") {
  if (skipped_without_oclgrind()) return;
  const Shell shell;
  shell.write(
      "k.cl",
      "int at(global int *p, int i) { return p[i]; }\nkernel void k(global int *p) { *p = at(p, 100000) + 1; }\n");
  shell.write("k.sim", "k.cl\nk\n1 1 1\n1 1 1\n<size=400004 fill=2>\n");
  const Argv target{
      "--command",
      shell.compiler("! grep -q 100000 $1 || grep -q noinline $1 || { echo 'LLVM ERROR: boom'; exit 1; }")};
  CHECK(contains(shell.clshrink(Argv{"fix", "k.cl"} + target), "k was not run: on made-up data"));
  CHECK(shell.json("k.fix/fixes.json")["fixes"][0]["output"] == "not run");
  CHECK(contains(shell.clshrink(Argv{"fix", "k.sim"} + target), "k ran on Oclgrind, on your launch"));
  CHECK(shell.json("k.fix/fixes.json")["fixes"][0]["output"] == "same output");
}

TEST_CASE("a header that is included twice as a template gets no rewrite that spells out a type") {
  const Shell shell;
  shell.write("least.h", "T NAME(T a, T b) { return min(a, b); }\n");
  shell.write(
      "k.cl",
      "#define T int\n#define NAME f\n#include \"least.h\"\n#undef T\n#undef NAME\n#define T float\n#define NAME g\n"
      "#include \"least.h\"\nkernel void k(global int *p) { *p = f(*p, 2) + g(*p, 0.5f); }\n");
  shell.clshrink(
      {"fix", "k.cl", "--command", shell.compiler("! grep -q 'min(' $1 || { echo 'LLVM ERROR: boom'; exit 1; }")}, 1);
}

namespace {

// For a compiler's script. The build never ends.
std::string hang_if(const Shell& shell, const std::string& condition) {
  return condition + " && touch " + (shell / "hung").string() + " && sleep 10000\n";
}

// Gives what it printed. On a busy machine a budget may end before that build begins, and a longer one is then tried.
std::string with_budget_ending_in_hang(const Shell& shell, const Argv& fix) {
  ProcessResult finished;
  for (int seconds = 2; seconds < 200 && !fs::exists(shell / "hung"); seconds *= 3)
    finished = shell.run(Argv{in_build("clshrink")} + fix + Argv{"--budget", std::to_string(seconds) + "s"});
  INFO(finished.output);
  REQUIRE(fs::exists(shell / "hung"));
  REQUIRE(finished.code == 0);
  return finished.output;
}

}  // namespace

TEST_CASE("at the end of its budget, fix keeps what it has") {
  const Shell shell;
  shell.write("k.cl",
              "int bits(int x) { while (x > 9) x--; return x; }\nkernel void k(global int *p) { *p = bits(*p); }\n");
  const std::string command =
      shell.compiler(hang_if(shell, "grep -qs 'unroll 1' -- $1") +
                     "! grep -q bits $1 || grep -q noinline $1 || { echo 'LLVM ERROR: boom'; exit 1; }");
  CHECK(contains(with_budget_ending_in_hang(shell, {"fix", "k.cl", "-j", "1", "--no-sandbox", "--command", command}),
                 "Stopped early"));
  CHECK(contains(read(shell / "k.fix/best/k.cl"), "noinline"));
  CHECK(shell.json("k.fix/fixes.json")["complete"] == false);
}

TEST_CASE("a second fix reuses the builds of the first, and a stopped one keeps its patches") {
  const Shell shell;
  shell.write("k.cl",
              "int bits(int x) { while (x > 9) x--; return x; }\nkernel void k(global int *p) { *p = bits(*p); }\n");
  const std::string script =
      "! grep -q bits $1 || grep -q noinline $1 || [ \"$2\" ] || { echo 'LLVM ERROR: boom'; exit 1; }";
  const Argv fix{"fix", "k.cl", "-j", "1", "--no-sandbox", "--command", shell.compiler(script)};
  shell.clshrink(fix);
  const int first_builds = shell.json("k.fix/fixes.json")["builds"];
  shell.clshrink(fix);
  CHECK(4 * shell.json("k.fix/fixes.json")["builds"].get<int>() <= first_builds);

  // The journal does not hold for this compiler.
  const std::string patch = read(shell / "k.fix/noinline.patch"), best = read(shell / "k.fix/best/k.cl");
  shell.compiler(hang_if(shell, "grep -qs noinline -- $1") + script);
  CHECK(contains(with_budget_ending_in_hang(shell, fix), "noinline: bits()"));
  CHECK(read(shell / "k.fix/noinline.patch") + read(shell / "k.fix/best/k.cl") == patch + best);
}

TEST_CASE("a test script's refusal is not called a build") {
  const Shell shell;
  shell.write("k.cl", "kernel void k(global float *p) { *p = native_exp(*p); }\n");
  shell.write_script("t.sh", "grep -q native_exp k.cl");
  const std::string output = shell.clshrink({"fix", "k.cl", "--test", "t.sh"});
  CHECK((contains(output, "no longer exits with 0") && !contains(output, "builds in")));
}

namespace {

Argv needs_noinline(const Shell& shell) {
  return {"--command",
          shell.compiler("grep -q noinline $1 || ! grep -q helper $1 || { echo 'LLVM ERROR: boom'; exit 1; }")};
}

}  // namespace

TEST_CASE("the output counts as the same only if the changed code could have changed it") {
  if (skipped_without_oclgrind()) return;
  const auto [body, output] = GENERATE(table<std::string, std::string>({
      {"*p = n * n == 3 ? helper(*p) : 77;", "not reached"},
      {"*p = 77 + 0 * helper(*p);", "not reached"},
      {"*p = n == 1 ? helper(*p) : 77;", "same output"},
  }));
  const Shell shell;
  shell.write(
      "k.cl",
      "int helper(int x) { return x * 5 + 100; }\nkernel void k(global int *p, int n) { p += get_global_id(0); " +
          body + " }\n");
  shell.clshrink(Argv{"fix", "k.cl", "--only", "noinline"} + needs_noinline(shell));
  CHECK(shell.json("k.fix/fixes.json")["fixes"][0]["output"] == output);
}

TEST_CASE("without Oclgrind, outputs are compared on PoCL, and fix says so") {
  Shell shell;
  shell.write("k.cl",
              "int helper(int x) { return x + 9; }\nkernel void k(global int *p) { p += get_global_id(0); *p = "
              "helper(*p); }\n");
  // Oclgrind is looked for beside the folders of the PATH.
  fs::create_directories(shell / "tools/bin");
  for (const char* tool : {"grep", "sh", "ld"})
    fs::create_symlink(fs::path("/usr/bin") / tool, shell / "tools/bin" / tool);
  shell.environment["PATH"] = shell / "tools/bin";
  CHECK(contains(shell.clshrink(Argv{"fix", "k.cl", "--only", "noinline"} + needs_noinline(shell)),
                 "as Oclgrind is not installed"));
  CHECK(shell.json("k.fix/fixes.json")["fixes"][0]["output"] == "same output");
}

TEST_CASE("--only tries one rewrite and keeps the earlier patches, and what cannot be tried is named") {
  const Shell shell;
  shell.write("k.cl",
              "int helper(int x) { return x + 1; }\nkernel void k(global int *p, image3d_t i) { *p = helper(*p); }\n");
  const Argv fix = Argv{"fix", "k.cl"} + needs_noinline(shell);
  CHECK_FALSE(contains(shell.clshrink(fix + Argv{"--only", "noinline"}), "no help"));
  CHECK(contains(shell.clshrink(fix + Argv{"--only", "single-exit"}, 1), "no safe place for them: a single exit"));
  CHECK(fs::exists(shell / "k.fix/noinline.patch"));
  CHECK(contains(shell.clshrink(fix + Argv{"--only", "magic"}, 2), "one of: static-inline, noinline"));
}

TEST_CASE("the printed command patches the file behind a link, and a file from Windows once it is saved as UTF-8") {
  const Shell shell;
  const std::string kernel =
      "int helper(int x) {\n  return x;\n}\nkernel void k(global int *p, image3d_t i) { *p = helper(*p); }\n";
  std::string wide = "\xFF\xFE";
  for (const char letter : kernel) wide += letter == '\n' ? std::string("\r\0\n\0", 4) : std::string{letter, '\0'};
  shell.write("real.cl", wide);
  fs::create_symlink("real.cl", shell / "k.cl");
  const std::string output = shell.clshrink(Argv{"fix", "k.cl", "--only", "noinline"} + needs_noinline(shell));
  REQUIRE(contains(output, "as UTF-8 with LF"));
  shell.write("real.cl", kernel);
  const std::size_t command = output.find("patch -p1");
  CHECK(shell.run({"sh", "-c", output.substr(command, output.find('\n', command) - command)}).code == 0);
  CHECK(contains(read(shell / "real.cl"), "noinline"));
}

}  // namespace clshrink::test
