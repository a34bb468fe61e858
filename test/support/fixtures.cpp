#include "test/support/fixtures.h"

#include <cstdlib>
#include <fstream>
#include <iostream>
#include <sstream>

#include "test/support/catch.h"

namespace clshrink::test {

namespace fs = std::filesystem;

Folder::Folder() {
  std::string name = fs::temp_directory_path() / "clshrink-test-XXXXXX";
  REQUIRE(mkdtemp(name.data()) != nullptr);
  path_ = name;
}

Folder::~Folder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

fs::path Folder::write(const fs::path& name, std::string_view text) const {
  fs::path file = path_ / name;
  fs::create_directories(file.parent_path());
  std::ofstream(file, std::ios::binary) << text;
  return file;
}

std::string read(const fs::path& file) {
  const std::ifstream stream(file, std::ios::binary);
  if (!stream) FAIL("cannot read " << file);
  std::ostringstream text;
  text << stream.rdbuf();
  return text.str();
}

fs::path in_source(const fs::path& name) { return SOURCE_FOLDER / name; }

fs::path in_build(const fs::path& name) { return fs::canonical("/proc/self/exe").parent_path() / name; }

static bool was_any_skipped = false;

bool skipped_unless(bool condition, std::string_view reason) {
  if (condition) return false;
  if (std::getenv("CLSHRINK_NO_SKIP") != nullptr) FAIL("may not skip: " << reason);
  std::cout << "SKIPPED: " << Catch::getResultCapture().getCurrentTestName() << ": " << reason << std::endl;
  was_any_skipped = true;
  return true;
}

bool has_skipped() { return was_any_skipped; }

}  // namespace clshrink::test
