// Any offline compiler, by its command line.
#pragma once

#include <nlohmann/json.hpp>

#include "oracle/base/text.h"
#include "oracle/target.h"

namespace clshrink::oracle {

class Command : public Compiler {
 public:
  // "{}" stands for the kernel's file. "{options}" stands for the build options: as separate words if it stands alone
  // and without quotes, and otherwise as one string. Relative paths start at `typed_in`, and stay as they are without
  // it.
  explicit Command(Argv words, std::filesystem::path typed_in = {})
      : words_(std::move(words)), typed_in_(std::move(typed_in)) {}

  // Throws BadInput for a command without {}, and for what only a shell can do, such as &&.
  static Command parse(const std::string& text, const std::filesystem::path& typed_in);
  static Command from_json(const nlohmann::json& stored) {
    return Command(stored.at("command"), stored.value("typed_in", ""));
  }
  nlohmann::json to_json() const override { return {{"command", words_}, {"typed_in", typed_in_.string()}}; }

  std::string name() const override { return file_name_in(words_.at(0)); }
  std::string full_name() const override { return shell_quote(words_); }
  Traits traits() const override { return {.takes_options = full_name().find("{options}") != std::string::npos}; }
  Invocation invoke(const Target& target, const BuildOptions& options) const override;
  Argv users_words() const override { return words_; }
  std::filesystem::path users_folder() const override { return typed_in_; }

 private:
  Argv words_;
  std::filesystem::path typed_in_;
};

}  // namespace clshrink::oracle
