#include "oracle/capture_layer/sources.h"

#include "oracle/capture_layer/includes.h"
#include "test/support/catch.h"
#include "test/support/fixtures.h"

namespace clshrink::test {

using namespace oracle::capture;
namespace fs = std::filesystem;

namespace {

std::set<std::string> file_names(const Argv& definitions, std::string_view operand) {
  Macros macros;
  for (const std::string& definition : definitions) macros.define(definition);
  return macros.file_names(operand);
}

fs::path stored(const fs::path& file) { return "headers" / file.relative_path(); }

}  // namespace

TEST_CASE("directives are found as the preprocessor finds them") {
  const auto directives = directives_in(
      "\xEF\xBB\xBF # include \\\r\n\"a//b.h\" // why\n"
      "/* #include \"comment.h\"\n#include \"comment.h\" */\n"
      "char c = '\"'; /*\n#include \"comment.h\" */ constant char s[] = \"\\\"/*\";\n"
      "/**/#include<last.h> /* open");
  REQUIRE(directives.size() == 2);
  CHECK(directives[0].rest == "\"a//b.h\" ");
  CHECK(directives[1].name == "include");
  CHECK(directives[1].rest.starts_with("<last.h>"));
}

TEST_CASE("a build is named after its first kernel, and never after a helper or an attribute") {
  const auto name_of = [](const std::string& source, const std::string& options = "") {
    return first_kernel_name({.files = {{"kernel.cl", source}}, .options = parse_options(options)});
  };
  CHECK(name_of("kernel void __attribute__((reqd_work_group_size(8, 1, 1))) blur(int n) {}") == "blur");
  CHECK(name_of("#define IN_KERNEL static\nIN_KERNEL void put() {}\n__kernel\nvoid\nblur() {}") == "blur");
  CHECK(name_of("// kernel void old() {}\nkernel void later();\nvoid put() {}\nvoid kernel blur() {}") == "blur");
  CHECK(name_of("#define ENTRY __kernel\nENTRY void blur(ARGUMENTS(1)) {}") == "blur");
  CHECK(name_of("ENTRY void blur() {}", "-DENTRY=kernel") == "blur");
  CHECK(name_of("void put() {}") == "program");
}

TEST_CASE("a computed include is expanded") {
  CHECK(file_names({"S(x) #x", "X(x) S(x)", "DIR /usr/share"}, "X(DIR/a.h)").contains("/usr/share/a.h"));
  CHECK(file_names({"S(x) #x", "X(x) S(x)", "FOR(t, n) X(t##_##n.h)"}, "FOR(float, 4)").contains("float_4.h"));
}

TEST_CASE("every definition of a macro counts, since any branch may be taken") {
  const auto names = file_names({"VENDOR \"amd.h\"", "VENDOR <intel.h>"}, "VENDOR");
  CHECK(names.contains("amd.h"));
  CHECK(names.contains("intel.h"));
}

TEST_CASE("macros that name themselves, or are cut short, end the search") {
  CHECK(file_names({"A A A"}, "A").contains("AA"));
  CHECK(file_names({"F(x", "", "G(x) x"}, "G(F(").size() <= 2);
}

TEST_CASE("headers are gathered from -I, from beside each other and from the working folder") {
  const Folder folder;
  const fs::path first = folder.write("my kernels/first.h", "#include \"../lib/second.h\"\n#include \"first.h\"\n");
  const fs::path second = folder.write("lib/second.h", "#include HERE\n");
  const fs::path here = folder.write("here.h", "");
  folder.write("my kernels/unused.h", "");
  const Sources sources = gather_sources({.source = "#include <first.h>\n#include \"missing.h\"\n#include \"lib\"\n",
                                          .options = "-I \"my kernels\" -D HERE=<here.h> -w",
                                          .working_folder = folder.path()});
  CHECK(sources.files.size() == 4);
  for (const fs::path& file : {first, second, here}) CHECK(sources.files.at(stored(file)) == read(file));
  CHECK(sources.include_folders == Argv{stored(folder / "my kernels"), stored(folder.path())});
  CHECK(to_string(sources.options) == "-D HERE=<here.h> -w");
}

TEST_CASE("absolute includes come to mean the stored copy") {
  const Folder folder;
  const std::string header = folder.write("a.h", ""), root = folder.path();
  folder.write("b.h", "");
  const std::string rest = "\n#define S(x) #x\n#define X(x) S(x)\n#include X(DIR/b.h)\n#define HALF (1 /2)\n";
  const Sources sources = gather_sources({"#include \"" + header + "\"" + rest, "-DDIR=" + root + " -DLOG=/var/log"});
  CHECK(sources.files.at("kernel.cl") == "#include \"" + header.substr(1) + "\"" + rest);
  CHECK(sources.files.contains(stored(folder / "b.h")));
  CHECK(words_of(sources.options) == Argv{"-DDIR=" + root.substr(1), "-DLOG=/var/log"});
  CHECK(sources.include_folders == Argv{"headers"});
}

TEST_CASE("a source that includes a file named kernel.cl does not come to include itself") {
  const Folder folder;
  const fs::path file = folder.write("kernel.cl", "kernel void k() {}");
  const Sources sources = gather_sources({.source = "#include \"kernel.cl\"\n", .working_folder = folder.path()});
  CHECK(sources.files.at("kernel.cl") == "#include \"" + stored(file).string() + "\"\n");
}

TEST_CASE("no header's name leads out of the build's folder") {
  const Sources sources =
      gather_sources({.source = "#include \"/dev/zero\"", .embedded_headers = {{"../../up.h", "x"}}});
  CHECK(sources.files.size() == 2);
  CHECK(sources.files.at("embedded/up.h") == "x");
}

}  // namespace clshrink::test
