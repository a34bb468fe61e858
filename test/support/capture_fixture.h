// A user's shell, with the steps that capture takes.
#pragma once

#include "test/support/shell.h"

namespace clshrink::test {

struct Shell : UserShell {
  // Runs host.c, into the folder "captured".
  std::string capture(const std::string& platform, Argv steps) const {
    steps.insert(steps.begin(), {"capture", "--", in_build("capture-host"), platform});
    return clshrink(steps);
  }

  // The first build's folder whose name starts so.
  std::string captured(std::string_view start) const {
    for (const std::filesystem::path& folder : std::filesystem::directory_iterator(*this / "captured")) {
      if (folder.filename().string().starts_with(start)) return "captured" / folder.filename();
    }
    FAIL("no build is named " << start);
    return "";
  }
};

}  // namespace clshrink::test
