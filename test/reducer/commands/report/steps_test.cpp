// The steps of a report, followed to the letter, show the failure.
#include <re2/re2.h>

#include <set>

#include "test/support/report_fixture.h"

namespace clshrink::test {
namespace {

constexpr const char* small_kernel = "kernel void brew(global int *pot, int heat) { pot[0] = heat; }\n";

std::set<std::string> words_in(const std::string& text, const RE2& pattern) {
  std::set<std::string> words;
  std::string word;
  for (re2::StringPiece rest(text); RE2::FindAndConsume(&rest, pattern, &word);) words.insert(word);
  return words;
}

// Found by Clang itself, so as not to trust our own idea of a name.
std::set<std::string> names_declared_in(const ReportFixture& desk, const std::string& file) {
  const auto dump = desk.run({"sh", "-c", R"(clang-19 -fsyntax-only -Xclang -ast-dump "$0" |
      sed -n "\|<$0|,\$p" | grep -E 'Decl |LabelStmt' | grep -v implicit; grep '^#define' "$0")",
                              file});
  std::set<std::string> names =
      words_in(dump.output, RE2(R"((?m)(?:Decl .*?:\d+ (?:used |referenced )?|^#define )(\w+)[ (])"));
  names.merge(words_in(dump.output, RE2(R"(LabelStmt .* '(\w+)')")));
  names.erase("struct");  // the dump of one that has no name
  return names;
}

void check_steps(const ReportFixture& desk, std::string_view message) {
  for (const Argv& command : {Argv{"report", "result"}, {"report", "result", "--anonymise"}}) {
    desk.clshrink(command);
    const ProcessResult finished = desk.follow_steps();
    INFO(desk.report_file("report.md") << finished.output);
    CHECK(finished.code != 0);
    CHECK(contains(finished.output, message));
  }
}

void check_example(const std::string& name, const Argv& target, std::string_view message) {
  const ReportFixture desk;
  const std::string file = in_source("examples/" + name);
  if (desk.skipped_unless_it_fails(Argv{file} + target)) return;
  check_steps(desk, message);

  // Some names, such as "size" and "index", are also words of our own prose and C. Only the kernel must lack those.
  const RE2 word(R"((\w+))");
  const std::string report = desk.whole_report();
  const std::set<std::string> found = words_in(report, word);
  const std::set<std::string> in_kernel = words_in(desk.report_file("kernel.cl.txt"), RE2(R"((?:\.[xyzw]+\b|(\w+)))"));
  std::set<std::string> ours;
  for (const char* source :
       {"templates/repro.c.mustache", "templates/limit.c.mustache", "document.cpp", "steps.cpp", "formats.cpp"})
    ours.merge(words_in(read(in_source("reducer/commands/report") / source), word));
  const std::set<std::string> names = names_declared_in(desk, file);
  CHECK(names.size() > 20);
  for (const std::string& secret : names) {
    INFO(secret);
    CHECK_FALSE(in_kernel.contains(secret));
    const bool is_swizzle = secret.size() == 1;
    CHECK((!found.contains(secret) || ours.contains(secret) || is_swizzle));
  }
  for (const std::string& secret : {name, in_source("").string(), desk.path().string()})
    CHECK_FALSE(contains(report, secret));
}

}  // namespace

TEST_CASE("an example's report shows its crash, and the anonymous one has none of its names") {
  check_example("intel-crash.cl", {"--ocloc", "skl"}, "libigc");
  check_example("pocl-assert.cl", {"--device", "pocl"}, "Incoming edges to non-entry block");
}

TEST_CASE("an example's report shows its blow-up, and the anonymous one has none of its names", "[.long]") {
  check_example("intel-memory.cl", {"--ocloc", "skl", "--max-memory", "200M"}, "FAILED: over the limit of 200 MB");
}

TEST_CASE("the host program shows each kind of failure of a driver") {
  const auto [rule, flags, message] = GENERATE(table<std::string, Argv, std::string>({
      {"out-of-memory words=heat", {}, "Error: out of memory."},
      {"hog amount=8000 words=heat", {"--max-memory", "100M"}, "FAILED: over the limit of 100 MB"},
      {"spin amount=3000 words=heat", {"--timeout", "300ms"}, "FAILED: over the limit of 0.3 s"},
  }));
  ReportFixture desk;
  desk.environment = fake_driver(rule);
  Argv spec = flags;
  spec.push_back(desk.write("k.cl", small_kernel));
  desk.reduce_nothing(spec);
  check_steps(desk, message);
  CHECK(contains(desk.report_file("kernel.cl.txt"), "heat"));
}

TEST_CASE("the host program links, and launches, as the captured program did") {
  const auto [rule, steps, message] = GENERATE(table<std::string, Argv, std::string>({
      {"link words=[", {"compile", "k.cl", "link", ""}, "FAILED: clLinkProgram"},
      {"enqueue words=[", {"build", "k.cl", "launch", "brew", "64", "8"}, "clEnqueueNDRangeKernel returned -5"},
  }));
  ReportFixture desk;
  desk.environment = fake_driver(rule);
  desk.write("k.cl", "kernel void brew(global int *pot) { pot[0] = 1; }\n");
  desk.capture("Fake", steps);
  Argv spec{desk.captured("brew")};
  if (steps[0] == "build") spec.emplace_back("--launch");
  desk.reduce_nothing(spec);
  check_steps(desk, message);
  CHECK_FALSE(contains(desk.whole_report(), "brew"));
}

TEST_CASE("the steps of a flaky failure try again") {
  const ReportFixture desk;
  // Every second build fails.
  const std::string command = desk.compiler("count=" + (desk / "count").string() + R"sh(
    grep -q heat -- "$1" || exit 0
    echo >> $count
    [ $(($(wc -l < $count) % 2)) = 1 ] || { echo 'LLVM ERROR: now and then'; exit 1; })sh");
  desk.reduce_nothing({desk.write("k.cl", small_kernel), "--command", command, "--no-sandbox"});
  desk.clshrink({"report", "result"});
  desk.write("count", "");
  CHECK(contains(desk.follow_steps().output, "now and then"));
}

TEST_CASE("a command gets its options in the steps, and is stopped at its time limit") {
  const ReportFixture desk;
  const std::string command = desk.compiler(R"(grep -q heat $1 && [ "$2" = "-DA=it's" ] && while :; do :; done; true)");
  desk.reduce_nothing(
      {desk.write("k.cl", small_kernel), "--command", command, "--timeout", "200ms", R"(--options="-DA=it's")"});
  CHECK(contains(desk.clshrink({"report", "result"}), "which the vendor may not have"));
  CHECK(contains(desk.follow_steps().output, "FAILED: over the limit of 0.2 s"));
}

TEST_CASE("a test script goes into a plain report only") {
  const ReportFixture desk;
  desk.compiler("grep heat 'my kernel.cl' # by Ann");
  desk.reduce_nothing({desk.write("my kernel.cl", small_kernel), "--test", "compiler"});
  desk.clshrink({"report", "result"});
  const ProcessResult finished = desk.follow_steps();
  CHECK(finished.code == 0);
  CHECK(contains(finished.output, "= heat"));

  CHECK(contains(desk.clshrink({"report", "result", "--anonymise"}), "not in the report"));
  CHECK_FALSE(contains(desk.whole_report(), "Ann"));
  CHECK_FALSE(contains(desk.whole_report(), "my kernel"));
}

TEST_CASE("a report takes the test script from the result folder, or else from where it was") {
  const ReportFixture desk;
  desk.compiler("grep heat k.cl");
  desk.reduce_nothing({desk.write("k.cl", small_kernel), "--test", "compiler"});
  std::filesystem::remove(desk / GENERATE("compiler", "result/input/test-script"));
  desk.clshrink({"report", "result"});
  CHECK(desk.follow_steps().code == 0);
}

}  // namespace clshrink::test
