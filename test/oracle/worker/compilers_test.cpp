// Real compilers. Their bugs are those of Debian 12's versions.
#include "oracle/client/process.h"
#include "oracle/compilers/device.h"
#include "oracle/compilers/ocloc.h"
#include "test/oracle/builds.h"

namespace clshrink::test {
namespace {

const Target intel{Ocloc{"skl"}}, pocl{Device{"pocl"}};

bool lacks(const Target& target, const std::string& version = "") {
  DeviceInfo facts;
  try {
    facts = Oracle(target).facts();
  } catch (const UnusableTarget& error) {
    return skipped_unless(false, error.what());
  }
  return skipped_unless(facts["driver_version"].starts_with(version), to_string(target) + " is not version " + version);
}

constexpr const char* barrier_in_recursion = R"(
void fold(local int *tile, int width) {
  if (width == 0) return;
  tile[get_local_id(0)] += tile[get_local_id(0) + width];
  barrier(CLK_LOCAL_MEM_FENCE);
  fold(tile, width / 2);
  tile[0] += width;
}
kernel void sum(global int *data, local int *tile) { fold(tile, data[0]); data[1] = tile[0]; })";

constexpr const char* inlined_recursion = R"(
int odd(int n);
__attribute__((always_inline)) int even(int n) { return n ? odd(n - 1) + n : 1; }
__attribute__((always_inline)) int odd(int n) { return n ? even(n - 1) * n : 0; }
kernel void parity(global int *data) { data[0] = even(data[1]); })";

constexpr const char* foreign_instruction = R"(
int lane(void) __asm__("llvm.amdgcn.workitem.id.x");
kernel void which(global int *data) { data[0] = lane(); })";

}  // namespace

TEST_CASE("two crashes of Intel's back end differ, and each is the same warm, cold and by way of SPIR-V") {
  if (lacks(intel, "22.43")) return;
  Oracle oracle(intel);
  const Verdict first = oracle.build({barrier_in_recursion, {}, ample});
  CHECK(to_string(first.signature).starts_with("crash: SIGSEGV in libigc.so"));
  CHECK(oracle.build({plain_kernel, {}, ample}).outcome == Outcome::builds);
  const Verdict again = oracle.build({barrier_in_recursion, {}, ample, false});
  CHECK(again.warm);
  CHECK(again.signature == first.signature);
  CHECK(build_once({.compiler = Ocloc{"skl"}, .via_spirv = true}, barrier_in_recursion).signature == first.signature);

  const Verdict other = oracle.build({inlined_recursion, {}, ample});
  CHECK(other.outcome == Outcome::crash);
  CHECK(other.signature != first.signature);
  CHECK(oracle.build({foreign_instruction, {}, ample}).outcome == Outcome::internal_error);
}

TEST_CASE("a real compiler's own macros are found, and a mistake is the source's") {
  const Target target = GENERATE(intel, pocl);
  if (lacks(target)) return;
  Oracle oracle(target);
  std::vector<std::string> names{"CL_VERSION_1_2", "__has_include"};
  for (int i = 0; i < 100; ++i) names.push_back("unknown" + std::to_string(i));
  CHECK(oracle.predefined_macros(names, parse_options("-w")) == DeviceInfo{{"CL_VERSION_1_2", "120"}});
  CHECK(
      oracle.build({"#warning out of memory\nkernel void k() { puts(\"out of memory\") }", {}, ample, false}).outcome ==
      Outcome::source_error);
}

TEST_CASE("ocloc refuses a device that it does not know") {
  if (lacks(intel)) return;
  CHECK(contains(message_of<UnusableTarget>([] { build_once({Ocloc{"abacus"}}); }), "no device 'abacus'"));
}

TEST_CASE("PoCL is followed past clBuildProgram") {
  if (lacks(pocl, "3.1")) return;
  CHECK(build_once(pocl, foreign_instruction).signature.stage == "binary");
  CHECK(build_once(pocl, foreign_instruction).signature.message ==
        "Cannot select: intrinsic llvm.amdgcn.workitem.id.x");
}

TEST_CASE("PoCL links and launches a kernel with every kind of argument") {
  if (lacks(pocl)) return;
  Target target = pocl;
  target.link_options = Argv{};
  target.launch = Launch{"k", {8}, {4}, {{"out", 32}}};
  const Verdict verdict = build_once(target, R"(
    typedef struct { int a[5]; } Five;
    kernel void k(global int *out, constant int *in, local int *tile, Five five, float4 v, read_only image2d_t image,
                  sampler_t sampler) {
      if (get_global_id(0) == 7) printf("sum %d\n", out[7] + in[0] + five.a[4] + (int)v.w);
    })");
  INFO(to_string(verdict.signature) << "\n" << verdict.log);
  CHECK(verdict.outcome == Outcome::builds);
  CHECK(contains(verdict.log, "sum 0"));
}

}  // namespace clshrink::test
