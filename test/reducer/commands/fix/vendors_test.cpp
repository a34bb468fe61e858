// What `fix` knows of particular compilers.
#include "reducer/commands/fix/vendors.h"

#include "reducer/commands/fix/registers.h"
#include "test/support/catch.h"

namespace clshrink::test {

TEST_CASE("an option of nvcc is tried only if it can reach the slow stage") {
  const auto tried = [](const Argv& slow_stages) {
    Argv options;
    for (const OptionChange& change : option_changes({}, {{"compiler", "nvcc"}}, passes::cuda(), slow_stages))
      options.push_back(to_string(change.options));
    return options;
  };
  CHECK(tried({"cicc"}) == Argv{"-Xcicc -O1", "-Xcicc -O0"});
  CHECK(tried({"ptxas"}).size() == 4);
  CHECK(tried({"cudafe++"}).empty());
  CHECK(tried({}).size() == 4);
}

TEST_CASE("the use of registers is read from the logs of ptxas and of LLVM") {
  CHECK(to_string(register_use_in("    96 bytes stack frame, 12 bytes spill stores, 40 bytes spill loads\n"
                                  "ptxas info    : Used 255 registers, used 0 barriers\n"
                                  "ptxas info    : Used 8 registers, used 0 barriers\n")
                      .value()) == "255 registers, 12 bytes of spills, 96 bytes of stack");
  CHECK(to_string(register_use_in(
                      "k.cl:1:1: remark:     SGPRs: 18\nk.cl:1:1: remark:     VGPRs: 256\n"
                      "k.cl:1:1: remark:     ScratchSize [bytes/lane]: 64\nk.cl:1:1: remark:     VGPRs Spill: 5\n")
                      .value()) == "256 registers, 20 bytes of spills, 64 bytes of stack");
  CHECK_FALSE(register_use_in("Build succeeded."));
}

}  // namespace clshrink::test
