#define CATCH_CONFIG_RUNNER
#include "test/support/catch.h"
#include "test/support/fixtures.h"

int main(int argc, char** argv) {
  constexpr int skipped = 77;  // SKIP_RETURN_CODE in test/CMakeLists.txt
  if (Catch::Session().run(argc, argv) != 0) return 1;
  return clshrink::test::has_skipped() ? skipped : 0;
}
