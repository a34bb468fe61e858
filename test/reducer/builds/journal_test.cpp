#include "reducer/builds/journal.h"

#include <fstream>

#include "test/support/catch.h"
#include "test/support/fixtures.h"

namespace clshrink::test {
namespace {

TEST_CASE("a journal gives each recorded verdict once, in order, and survives a torn last line") {
  const Folder folder;
  int calls = 0;
  const Journal::Compiler compiler = [&](const auto&... /*build*/) {
    return oracle::Verdict{.outcome = oracle::Outcome::crash, .message = "crash " + std::to_string(++calls)};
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
    CHECK(second.build({build.source, parse_options("-w")}, {}).message == "crash 3");
    CHECK(second.build(build, {}).message == "crash 1");
    CHECK(second.build(build, {}).message == "crash 2");
    CHECK(second.build(build, {}).message == "crash 4");
  }
  CHECK(Journal(folder / "journal", compiler).builds() == 4);
}

TEST_CASE("a journal of format 1 is replayed") {
  const Folder folder;
  const auto file =
      folder.write("journal", R"({"build":"465a2ed537965811-27","format":1,"verdict":)"
                              R"({"cost":{"cpu_seconds":0.66,"memory_bytes":154066944,"wall_seconds":0.669363239},)"
                              R"("log":"","matched":false,"message":"","outcome":"builds","over_limit":false,)"
                              R"("signature":"","stack":[],"stage":"","warm":false}})"
                              "\n");
  Journal journal(file, [](const auto&... /*build*/) { return oracle::Verdict{}; });
  CHECK(journal.build({"kernel void empty(void) {}\n", {}, {{18522362880}, Seconds(600)}}, {}).cost.memory.count ==
        154066944);
  CHECK(journal.is_replaying());
}

}  // namespace
}  // namespace clshrink::test
