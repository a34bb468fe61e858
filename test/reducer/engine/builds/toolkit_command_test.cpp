#include "reducer/engine/builds/toolkit_command.h"

#include "test/support/catch.h"

namespace clshrink::test {
namespace {

using Compiler = passes::ToolkitCommand::Compiler;

passes::ToolkitCommand command_of(const std::string& line) { return read_toolkit_command(split_words(line)); }
const passes::Language* language_of_line(const std::string& line) { return language_named_by(split_words(line)); }

TEST_CASE("our own Clang is told a command's compiler, architecture, standard and sides") {
  const auto nvcc =
      command_of("ccache /opt/bin/nvcc -ccbin clang++ --std c++20 -gencode arch=compute_80,code=sm_86 -c {}");
  CHECK(nvcc.compiler == Compiler::nvcc);
  CHECK(nvcc.program == "/opt/bin/nvcc");
  CHECK(nvcc.architecture == "sm_86");
  CHECK(nvcc.standard == "20");
  CHECK(nvcc.builds_host_code);
  CHECK_FALSE(nvcc.are_warnings_errors);

  const auto hipcc = command_of("sh -c 'hipcc --rocm-path=/r --offload-arch=gfx90a:xnack+ -Werror --genco {} && true'");
  CHECK(hipcc.compiler == Compiler::hipcc);
  CHECK(hipcc.architecture == "gfx90a");
  CHECK(hipcc.toolkit_folders == Argv{"/r"});
  CHECK_FALSE(hipcc.builds_host_code);
  CHECK(hipcc.are_warnings_errors);
}

TEST_CASE("a path is not taken for an architecture or a compiler") {
  CHECK(command_of("hipcc --offload-arch=gfx906 -c {} -o gfx_tools/k.o").architecture == "gfx906");
  CHECK(command_of("/opt/sm_10/nvcc -c {}").architecture.empty());
  CHECK(language_of_line("clang -c {} -o out/nvcc") == nullptr);
}

TEST_CASE("a command names its language by its compiler or its flags") {
  CHECK(language_of_line("time -p nvcc-12.4 -c {}") == &passes::cuda());
  CHECK(language_of_line("wrapper --x=cu {}") == &passes::cuda());
  CHECK(language_of_line("clang++ -xhip {}") == &passes::hip());
  CHECK(language_of_line("/opt/rocm/bin/hipcc.pl -c {}") == &passes::hip());
  CHECK(language_of_line("hipcc -x cl {}") == nullptr);
}

}  // namespace
}  // namespace clshrink::test
