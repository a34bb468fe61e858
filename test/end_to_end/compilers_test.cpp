// clshrink on real compilers, as a user runs it.
#include <algorithm>
#include <sstream>

#include "test/support/shell.h"

namespace clshrink::test {
namespace {

bool lacks_bug(const UserShell& shell, const Argv& spec) {
  return skipped_unless(shell.fails_on_bare_compiler(spec), "the compiler survives " + shell_quote(spec));
}

nlohmann::json reduce(const UserShell& shell, const std::string& kernel, const Argv& target) {
  const std::string input = shell.clshrink(Argv{"check", kernel, "--json"} + target, 1);
  const std::string before = read(shell / kernel);
  const std::string output = shell.clshrink(Argv{"reduce", kernel, "-o", "out", "-j", "2"} + target);
  CHECK(read(shell / kernel) == before);
  CHECK(contains(output, read(shell / "out/reduced.cl")));

  nlohmann::json result = shell.json("out/result.json");
  const auto verdict = nlohmann::json::parse(shell.clshrink(Argv{"check", "out/reduced.cl", "--json"} + target, 1));
  CHECK(verdict["signature"] == nlohmann::json::parse(input)["signature"]);
  CHECK(verdict["signature"] == result["signature"]);
  CHECK(result["status"] == "finished");
  return result;
}

TEST_CASE("a crash of Intel's compiler is reduced, and each piece knows its line") {
  const UserShell shell;
  const std::string example = in_source("examples/intel-crash.cl");
  if (lacks_bug(shell, {example, "--ocloc", "skl"})) return;
  const nlohmann::json result = reduce(shell, example, {"--ocloc", "skl"});
  CHECK(result["outcome"] == "crash");
  CHECK(result["after"]["tokens"] < 55);
  CHECK(read(shell / "out/input/0/intel-crash.cl") == read(example));

  std::vector<std::string> lines{""};
  std::istringstream text(read(example));
  while (std::getline(text, lines.emplace_back())) continue;
  const nlohmann::json origins = shell.json("out/origins.json")["origins"];
  for (const auto& origin : origins) {
    const std::string code = origin["code"];
    // A line holds its own calls and keywords, but not what its macros expand to.
    for (const char* word : {"kernel", "return", "("}) {
      if (origin["line"] != 0 && code.starts_with(word)) CHECK(contains(lines.at(origin["line"]), word));
    }
  }
  CHECK(std::ranges::any_of(origins,
                            [&](const auto& origin) { return contains(lines.at(origin["line"]), "kernel void"); }));
}

TEST_CASE("an assertion of PoCL is reduced", "[.long]") {
  UserShell shell;
  shell.environment["CLSHRINK_STRICT"] = "1";
  if (lacks_bug(shell, {in_source("examples/pocl-assert.cl"), "--device", "pocl"})) return;
  const nlohmann::json result = reduce(shell, in_source("examples/pocl-assert.cl"), {"--device", "pocl"});
  CHECK(result["outcome"] == "internal-error");
  CHECK(result["after"]["tokens"] < 45);
}

TEST_CASE("a kernel that crashes our own Clang too is reduced") {
  const UserShell shell;
  shell.write("k.cl", "kernel void k(global int *data) { data[0] = 1; }\n#pragma clang __debug crash\n");
  if (lacks_bug(shell, {"k.cl", "--ocloc", "skl"})) return;
  CHECK(contains(shell.clshrink({"reduce", "k.cl", "--ocloc", "skl", "-o", "out"}),
                 "Warning: clshrink's own Clang crashes or hangs"));
  CHECK(read(shell / "out/reduced.cl") == "#pragma clang __debug crash\n");
}

TEST_CASE("headers and definitions end up in the result, and only the options that matter are kept") {
  const UserShell shell;
  shell.write("my headers/Launch.h",
              "#define LAUNCH(block) enqueue_kernel(get_default_queue(), FLAGS, ndrange_1D(1), (block))\r\n");
  shell.write("it's a kernel.cl",
              "\xEF\xBB\xBF#include \"launch.h\"\r\nkernel void k(global int *out) {\r\n  out[1] = 2;\r\n  LAUNCH(^{ "
              "*out = 1; });\r\n}");
  shell.write("bare.cl", "kernel void k() { enqueue_kernel(get_default_queue(), 0, ndrange_1D(1), (^{})); }");
  if (lacks_bug(shell, {"bare.cl", "--ocloc", "skl", "--options=-cl-std=CL2.0"})) return;
  const nlohmann::json result =
      reduce(shell, "it's a kernel.cl",
             {"--ocloc", "skl", "--options=-cl-std=CL2.0 -I \"my headers\" -D FLAGS=0 -cl-mad-enable"});
  CHECK(result["before"]["lines"] == 6);
  CHECK(result["needed_options"] == Argv{"-cl-std=CL2.0"});
  CHECK_FALSE(contains(read(shell / "out/reduced.cl"), "#"));
}

TEST_CASE("a mistake in the source is shown, and reduced only with --match") {
  const UserShell shell;
  shell.write("k.cl", "kernel void k(global int *p) {\n  p[1] = 2;\n  p[0] = missing + p[2];\n}\n");
  const std::string refusal = shell.clshrink({"reduce", "k.cl", "--device", "pocl"}, 1);
  CHECK(contains(refusal, "undeclared identifier 'missing'"));
  CHECK(contains(refusal, "--match"));
  CHECK_FALSE(std::filesystem::exists(shell / "k.shrink"));

  const nlohmann::json result = reduce(shell, "k.cl", {"--device", "pocl", "--match", "identifier 'missing'"});
  CHECK(result["after"]["tokens"] < 12);
}

TEST_CASE("a C-Reduce script finds the kernel under its own name") {
  const UserShell shell;
  shell.write("mine.cl", "kernel void k(global int *p) { p[1] = 2; barrier(CLK_LOCAL_MEM_FENCE); p[0] = p[2]; }");
  const auto script = shell.write("interesting.sh", "#!/bin/sh\ngrep -q barrier mine.cl\n");
  std::filesystem::permissions(script, std::filesystem::perms::owner_all);
  shell.clshrink({"reduce", "mine.cl", "--test", "interesting.sh", "-o", "out"});
  CHECK(read(shell / "out/reduced.cl") == "void k() {\n  barrier(CLK_LOCAL_MEM_FENCE);\n}\n");
}

TEST_CASE("a failure that needs a comment is reduced in lines") {
  const UserShell shell;
  shell.write("k.cl", "void a() {\n}\nkernel void k(global int *p) {\n  p[1] = 2;\n  // fatal\n}\n");
  reduce(shell, "k.cl", {"--command", "sh -c '! grep -q fatal $0' {}"});
  CHECK(read(shell / "out/reduced.cl") == "kernel void k(global int *p) {\n  // fatal\n}\n");
}

TEST_CASE("each refusal names its cause") {
  const UserShell shell;
  shell.write("k.cl", "kernel void k() {}\n");
  shell.write("header.cl", "#include \"gone.h\"\nkernel void k() {}\n");
  shell.write("k.spv", "\x03\x02\x23\x07");
  CHECK(contains(shell.clshrink({"reduce", "k.cl", "--command", "true {}"}, 1), "nothing to reduce"));
  CHECK(contains(shell.clshrink({"reduce", "k.cl", "--command", "false {}"}, 3), "empty kernel"));
  CHECK(contains(shell.clshrink({"reduce", "k.cl", "--command", "no-such-compiler {}"}, 3), "no-such-compiler"));
  CHECK(contains(shell.clshrink({"reduce", "gone.cl", "--device", "pocl"}, 2), "gone.cl"));
  CHECK(contains(shell.clshrink({"reduce", "header.cl", "--device", "pocl"}, 2), "--options=-I"));
  CHECK(contains(shell.clshrink({"reduce", "k.cl", "--device", "no such device"}, 3), "Portable Computing Language"));
  CHECK(contains(shell.clshrink({"check", "header.cl", "--device", "pocl", "--options=-Igone"}, 2), "-Igone names no"));
  CHECK(contains(shell.clshrink({"redcue", "k.cl"}, 2), "no command \"redcue\""));
  CHECK(contains(shell.clshrink({"reduce", "k.cl", "-Iinclude"}, 2), "--options="));
  CHECK(contains(shell.clshrink({"check", "k.spv"}, 2), "llvm-spirv -r"));
  CHECK(contains(shell.clshrink({"check", "k.cl", "--ocloc", "skl", "--device", "0"}, 2), "only one"));
  CHECK(contains(shell.clshrink({"reduce", "k.cl", "-j", "0"}, 2), "-j"));
  CHECK(contains(shell.clshrink({"reduce", "k.cl", "-o", "."}, 2), "not a result folder"));
  CHECK(contains(shell.clshrink({"check", "--options=", "k.cl", "--device", "pocl"}), "builds"));
  CHECK(contains(shell.clshrink({"check", "k.cl", "--command", "true {}", "--options=-w"}), "no {options}"));
  CHECK(contains(shell.clshrink({"devices"}), "Portable Computing Language"));
}

}  // namespace
}  // namespace clshrink::test
