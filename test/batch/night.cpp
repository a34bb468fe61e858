#include "test/batch/night.h"

#include <fmt/format.h>

namespace clshrink::test {

namespace fs = std::filesystem;
using nlohmann::json;

std::string kernel_that_fails(char axis, int padding) {
  std::string code = fmt::format("int lane(void) __asm__(\"llvm.amdgcn.workitem.id.{}\");\n", axis);
  for (int helper = 0; helper < padding; ++helper)
    code += fmt::format("int add{0}(int a) {{ return a + {0}; }}\n", helper);
  return code + "kernel void run(global int *out, int n) {\n  if (n < 3) n = 7;\n  out[n] = lane() * n;\n}\n";
}

bool is_installed(const std::string& program) {
  return Background({{"sh", "-c", "PATH=$PATH:/usr/sbin command -v \"$0\"", program}}).wait().code == 0;
}

Words operator+(Words words, const Words& more) {
  words.insert(words.end(), more.begin(), more.end());
  return words;
}

Background::Background(const oracle::Process& process)
    : finished_(std::async(std::launch::async, [process, stop = stop_.get_token()] {
        return oracle::run(process, {{std::uint64_t{8} << 30}, std::chrono::minutes(5)}, stop);
      })) {}

bool Background::reaches(const std::function<bool()>& condition) const {
  while (!condition())
    if (finished_.wait_for(std::chrono::milliseconds(10)) == std::future_status::ready) return condition();
  return true;
}

oracle::Process Night::batch(const Words& arguments) const {
  return process(Words{in_build("clshrink"), "batch"} + arguments);
}

json Night::summary_after(const Words& arguments, const std::string& output) const {
  const oracle::Finished finished = run(arguments + Words{"-o", output});
  INFO(finished.output);
  REQUIRE((finished.ending == oracle::Ending::exited && finished.code == 0));
  return summary(output);
}

json Night::summary(const std::string& output) const {
  const fs::path file = folder / output / "summary.json";
  return fs::exists(file) ? json::parse(read(file)) : json();
}

void Night::write_kernels() const {
  folder.write("in/large.cl", kernel_that_fails('x', 5));
  folder.write("in/deeper/small.cl", kernel_that_fails('x'));
  folder.write(fs::path("in") / awkward_name, kernel_that_fails('y'));
  folder.write("in/fine.cl", kernel_that_builds);
  folder.write("in/mistake.cl", "#error <i>mistake</i>\nkernel void f(void) {}\n");
}

bool Night::has_result_with(const std::string& file, const std::string& output) const {
  std::error_code ignored;
  for (const fs::path& result : fs::directory_iterator(folder / output / "results", ignored))
    if (fs::exists(result / file)) return true;
  return false;
}

json essence_of(const json& summary) {
  json essence{summary["status"], summary["builds"], summary["source_errors"], summary["set_aside"]};
  for (const json& finding : summary["findings"])
    essence.push_back({finding["signature"], finding["inputs"], finding["code"]});
  return essence;
}

}  // namespace clshrink::test
