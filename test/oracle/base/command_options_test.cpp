#include "oracle/compilers/command_options.h"

#include "test/support/catch.h"

namespace clshrink::test {
namespace {

std::string plain(const std::string& command) {
  const Argv words = split_words(command);
  return shell_quote(oracle::plainly_spelled(words, words));
}

// With a bar between options.
std::string grouped(const std::string& command) {
  std::string text;
  for (const auto& option : oracle::read_command(split_words(command))) text += shell_quote(option.words) + '|';
  return text;
}

TEST_CASE("an option keeps its values, whichever compiler it is for") {
  CHECK(grouped("-Xcompiler -DX -gencode arch=compute_80,code=sm_80 -t 4 -G k.cu") ==
        "-Xcompiler -DX|-gencode arch=compute_80,code=sm_80|-t 4|-G|k.cu|");
  CHECK(grouped("-Xclang -include -Xclang a.h -Xclang -O1 -mllvm -x -Xarch_gfx90a -O0 -target amdgcn") ==
        "-Xclang -include -Xclang a.h|-Xclang -O1|-mllvm -x|-Xarch_gfx90a -O0|-target amdgcn|");
  CHECK(grouped("-Werror all-warnings -Werror -O2 -Werror k.cu -o") ==
        "-Werror all-warnings|-Werror|-O2|-Werror|k.cu|-o|");
}

TEST_CASE("macros and headers get one spelling") {
  CHECK(plain("nvcc --define-macro A,B=2 -I=x --include-path y,z --system-include=s --pre-include f.h -U C") ==
        "nvcc -DA -DB=2 -Ix -Iy -Iz -isystem s -include f.h -U C");
  CHECK(plain("nvcc -Xcompiler=-DA=1,-fPIC --compiler-options '-I inc -Wall' -Xcompiler -fPIC -Xptxas -DP") ==
        "nvcc -DA=1 -Xcompiler=-fPIC -Iinc -Xcompiler=-Wall -Xcompiler -fPIC -Xptxas -DP");
  CHECK(plain("clang++ -Wp,-DA,-UB --include-directory=x -Xclang -include-pch -Xclang a.pch -Xclang -include -Xclang "
              "a.h") == "clang++ -DA -UB -Ix -include a.h");
}

TEST_CASE("only nvcc itself takes lists") {
  CHECK(plain("ccache /opt/bin/nvcc -Ia,b") == "ccache /opt/bin/nvcc -Ia -Ib");
  CHECK(plain(R"(nvcc '-DA=1\,2')") == R"(nvcc '-DA=1\,2')");
  CHECK(plain("nvcc_wrapper -DA=1,2") == "nvcc_wrapper -DA=1,2");
  CHECK(plain("hipcc -DA=1,2 --offload-arch=gfx906,gfx90a:xnack+") ==
        "hipcc -DA=1,2 --offload-arch=gfx906 --offload-arch=gfx90a:xnack+");
}

TEST_CASE("the compiler is found after its launcher, and not among the values of options") {
  CHECK(oracle::place_of_compiler(split_words("ssh -p 22 box /opt/bin/nvcc -ccbin g++ {}")) == 4);
  CHECK(oracle::place_of_compiler(split_words("docker run image -- hipcc {}")) == 4);
  CHECK(oracle::place_of_compiler(split_words("mpicxx --compiler nvcc {}")) == 0);
}

TEST_CASE("outputs move to the working directory") {
  const Argv words = split_words(
      "nvcc -o a/k.o --dependency-output=/b/k.d -MT a/k.o --keep-dir /c -odir=d/e -Wp,-MD,f/k.d -o /dev/null -Ia/b");
  CHECK(shell_quote(oracle::with_outputs_here(words)) ==
        "nvcc -o k.o --dependency-output=k.d -MT k.o --keep-dir . -odir=. -Wp,-MD,k.d -o /dev/null -Ia/b");
}

TEST_CASE("architectures are named by their machine code, where they have any") {
  CHECK(oracle::architectures_in(split_words("-gencode=arch=compute_80,code=[compute_80,sm_80] -gencode "
                                             "arch=compute_90,code=compute_90 --cuda-gpu-arch=sm_80 -DX=sm_70")) ==
        Argv{"sm_80", "compute_90"});
}

}  // namespace
}  // namespace clshrink::test
