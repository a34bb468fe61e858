#include "reducer/reduction/journal.h"

#include <fstream>

#include "test/support/catch.h"
#include "test/support/fixtures.h"

namespace clshrink::test {
namespace {

TEST_CASE("a journal gives each recorded verdict once, in order, and survives a torn last line") {
  const Folder folder;
  int calls = 0;
  const Compiler compiler = [&](unsigned /*slot*/, const oracle::Build& /*build*/, const std::stop_token& /*stop*/) {
    return oracle::Verdict{oracle::Outcome::crash, "crash " + std::to_string(++calls)};
  };
  const oracle::Build build{"kernel void k() {}"};
  {
    Journal first(folder / "journal", compiler);
    first.build(build, {});
    first.build(build, {});
  }
  std::ofstream(folder / "journal", std::ios::app) << R"({"format":1,"bui)";
  {
    Journal second(folder / "journal", compiler);
    CHECK(second.build({build.source, {"-w"}}, {}).signature == "crash 3");
    CHECK(second.build(build, {}).signature == "crash 1");
    CHECK(second.build(build, {}).signature == "crash 2");
    CHECK(second.build(build, {}).signature == "crash 4");
  }
  CHECK(Journal(folder / "journal", compiler).builds() == 4);
}

}  // namespace
}  // namespace clshrink::test
