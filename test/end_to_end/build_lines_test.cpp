// A CUDA or HIP command is taken as the build has it. Clang stands for all compilers, since it needs no toolkit.
#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "test/support/report_fixture.h"

namespace clshrink::test {
namespace {

const std::string hip = "clang++-19 -x hip -nogpuinc -nogpulib --offload-arch=gfx906";
const std::string healthy = "__attribute__((device)) int f(number n) { return n + ONE; }\n";

// Its wavefront shift exists on gfx906, and not on gfx1030.
const std::string shift =
    "__attribute__((device)) int f(int n) {\n  return __builtin_amdgcn_update_dpp(0, n, 0x130, 15, 15, false);\n}\n";

Argv with_line(Argv words, const std::string& line) {
  words.emplace_back("--");
  std::ranges::move(split_words(line), std::back_inserter(words));
  return words;
}

TEST_CASE("a line from a build log is built as it is, and writes none of its outputs") {
  const ReportFixture desk;
  desk.write("my src/k.cpp", "#include <number.h>\n" + healthy);
  desk.write("include/number.h", "typedef int number;\n");
  desk.write("build/flags.rsp", "\xEF\xBB\xBF-I../include\r\n-DONE=1\r\n");
  desk.write("build/o/k.d", "untouched");
  const std::string line = hip + " @flags.rsp -MD -MF o/k.d -o o/k.o --cuda-device-only -S '../my src/k.cpp'";
  desk.clshrink({"check", "--", "[3/8] cd build && \\\n CCACHE_DIR=x ccache " + line + " 2> log && touch done"});
  CHECK(contains(desk.clshrink(with_line({"check"}, line), 2), "flags.rsp"));
  CHECK(contains(desk.clshrink(with_line({"check"}, hip + " -c k.cpp"), 2), "Run clshrink where the build ran"));
  CHECK(contains(desk.clshrink(with_line({"check"}, hip + " -c a.cpp b.cpp"), 2), "several files"));
  CHECK(contains(desk.clshrink(with_line({"check"}, "make all"), 2), "names no source"));
  CHECK(read(desk / "build/o/k.d") == "untouched");
  for (const char* file : {"build/o/k.o", "build/done", "build/log"}) CHECK_FALSE(exists(desk / file));
}

TEST_CASE("a wrapper is seen through, and --language names what nothing else does") {
  const ReportFixture desk;
  desk.write("k.cpp", shift);
  desk.write("k.txt", shift);
  desk.write_script("mpicxx",
                    "exec clang++-19 -x hip -nogpuinc -nogpulib --offload-arch=gfx1030 --cuda-device-only \"$@\"");
  desk.reduce_nothing({"k.txt", "--language", "hip", "--command", "./mpicxx -S {}"});
  CHECK(exists(desk / "result/reduced.hip"));
  desk.clshrink(with_line({"reduce", "--budget", "1ms"}, "./mpicxx -S k.cpp"));
  CHECK(exists(desk / "k.shrink/reduced.hip"));
}

TEST_CASE("all commands of a file are built") {
  const ReportFixture desk;
  desk.write("k.hip", shift);
  nlohmann::json database = {{{"directory", "."}, {"file", "k.hip"}, {"command", ""}}};
  for (const char* more : {"-O1", "--offload-arch=gfx1030", "-O2"})
    database.push_back({{"directory", "."},
                        {"file", "k.hip"},
                        {"command", fmt::format("{} {} --cuda-device-only -S k.hip", hip, more)}});
  desk.write("compile_commands.json", database.dump());
  CHECK(contains(desk.clshrink({"check", "k.hip", "--compile-commands", "."}, 1), "It fails with command 2"));
}

TEST_CASE("headers that only the host includes are followed") {
  const ReportFixture desk;
  desk.write("inc/common.h", "#pragma once\nstruct number { __attribute__((device)) int operator+(int); };\n");
  desk.write("inc/device.h", "#include \"common.h\"\n#define ONE 1\n");
  desk.write("inc/host.h", "#include \"common.h\"\n#define ONE 2\n");
  desk.write("inc/late.h", "#pragma once\nstruct late {};\n");
  desk.write("k.hip",
             "#ifdef __HIP_DEVICE_COMPILE__\n#include \"device.h\"\n#include \"late.h\"\n#else\n#include \"host.h\"\n"
             "#endif\n#include \"late.h\"\n#include \"common.h\"\nlate value;\n" +
                 healthy);
  desk.clshrink(with_line({"check"}, hip + " -Iinc -fsyntax-only k.hip"));
}

TEST_CASE("a system header's warnings are no errors, and the user's are") {
  const ReportFixture desk;
  const std::string sloppy = "int sloppy(int unused) { return 1; }\n", line = hip + " -Wextra -Werror -fsyntax-only ";
  desk.write("inc/library.h", sloppy);
  desk.write("k.hip", "#include <library.h>\n");
  desk.write("own.hip", "#include <library.h>\nint own(int idle) { return 1; }\n");
  desk.clshrink(with_line({"check"}, line + "-isystem inc k.hip"));
  desk.clshrink(with_line({"check"}, line + "-Iinc k.hip"), 1);
  CHECK(contains(desk.clshrink(with_line({"check"}, line + "-isystem inc own.hip"), 1), "'idle'"));
}

TEST_CASE("the input is tried under the standard before its own, with the headers of that standard") {
  const ReportFixture desk;
  desk.write("inc/old.h", "int old;\n");
  desk.write("k.hip", "#if __cplusplus < 202002\n#include <old.h>\n#else\n// clshrink: keep\n" + shift + "#endif\n");
  const auto said_under = [&](const std::string& standard) {
    const std::string line = hip + ",gfx1030 -Iinc --cuda-device-only -S k.hip -std=" + standard;
    return desk.clshrink(with_line({"reduce", "--quick", "-o", standard}, line));
  };
  CHECK(contains(said_under("c++20"), "The original file builds as C++17 (-std=c++17)."));
  CHECK_FALSE(contains(said_under("c++23"), "The original file builds"));
}

TEST_CASE("a report has the one architecture and the flags that the failure needs, and the IR") {
  const ReportFixture desk;
  desk.write("k.hip", "// clshrink: keep\n" + shift);
  const std::string said =
      desk.clshrink(with_line({"reduce", "-o", "result", "-j", "1"},
                              hip + ",gfx1030 -fPIC -Wall -g -std=c++17 -DX -ffast-math --cuda-device-only -S k.hip"));
  CHECK(contains(said, "builds for gfx906"));
  desk.clshrink({"report", "result"});
  const std::string report = desk.report_file("report.md");
  CHECK(report.starts_with("# Clang on gfx1030:"));
  for (const char* needless : {"gfx906", "-fPIC", "-Wall", " -g ", "-std", "-DX", "-ffast-math"})
    CHECK_FALSE(contains(report, needless));
  CHECK(contains(report, "It is the back end that fails"));
  CHECK(contains(desk.whole_report(), "@llvm.amdgcn.update.dpp"));
  CHECK(contains(desk.follow_steps().output, "Illegal instruction detected"));
  CHECK_FALSE(contains(read(desk / "result/log.txt"), "-ffast-math"));
}

// LLVM cannot split a coroutine whose stack has a variable size.
TEST_CASE("a report on the optimiser has a line for opt, also for a kernel with a namespace") {
  const ReportFixture desk;
  desk.write("k.cu", R"(#define DEVICE __attribute__((device))
// clshrink: keep
namespace std {
template <class Result, class...> struct coroutine_traits : Result {};
template <class = void> struct coroutine_handle { DEVICE static coroutine_handle from_address(void *) noexcept; };
}
struct Pause {
  DEVICE bool await_ready() noexcept;
  template <class Handle> DEVICE void await_suspend(Handle) noexcept {}
  DEVICE void await_resume() noexcept;
};
struct Task {
  struct promise_type {
    DEVICE static void *operator new(__SIZE_TYPE__);
    DEVICE static void operator delete(void *);
    DEVICE Task get_return_object();
    DEVICE Pause initial_suspend();
    DEVICE Pause final_suspend() noexcept;
    DEVICE void return_void();
    DEVICE void unhandled_exception();
  };
};
DEVICE void use(void *);
DEVICE Task f(int n) { void *memory = __builtin_alloca(n); co_await Pause(); use(memory); }
)");
  desk.clshrink(
      with_line({"reduce", "--quick", "-o", "result", "-j", "1"},
                "clang++-19 -nogpuinc -nogpulib --offload-arch=sm_80 -std=c++20 -Wall --cuda-device-only -S k.cu"));
  desk.clshrink({"report", "result"});
  const std::string report = desk.report_file("report.md");
  CHECK(contains(report, "It is the optimiser that fails"));
  CHECK(contains(report, "opt-19 -O0 -disable-output kernel.ll"));
  CHECK_FALSE(contains(report, "-Wall"));
}

}  // namespace
}  // namespace clshrink::test
