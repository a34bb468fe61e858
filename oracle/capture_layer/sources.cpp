#include "oracle/capture_layer/sources.h"

#include <algorithm>
#include <set>

#include "oracle/capture_layer/files.h"
#include "oracle/capture_layer/includes.h"
#include "oracle/capture_layer/protocol.h"
#include "oracle/capture_layer/system.h"
#include "oracle/worker/protocol/message.h"

namespace clshrink::oracle::capture {

namespace {

namespace fs = std::filesystem;

constexpr const char* headers_folder = "headers";
constexpr const char* embedded_folder = "embedded";

// No number of ".." leads out of `root`. A drive, such as C:, becomes a folder named by its letter.
std::string under(const char* root, const fs::path& path) {
  const std::string drive = path.root_name().string().substr(0, path.root_name().string().find(':'));
  const fs::path inside =
      fs::path(drive).relative_path() / ("/" / path.relative_path()).lexically_normal().relative_path();
  return (root / inside / "").parent_path().generic_string();
}

class Gatherer {
 public:
  explicit Gatherer(const Unit& unit) : working_folder_(unit.working_folder) {
    for (const BuildOption& option : parse_options(unit.options)) {
      if (option.kind == BuildOption::Kind::include_folder) {
        search_.push_back(working_folder_ / path_from(option.value));
      } else {
        sources_.options.push_back(option);
      }
      if (option.kind == BuildOption::Kind::forced_header)
        includes_.push_back({'"' + option.value + '"', working_folder_});
    }
    note_directives(macro_directives(sources_.options), working_folder_);
    add(kernel_file, unit.source, working_folder_);
    for (const auto& [name, text] : unit.embedded_headers)
      add(under(embedded_folder, path_from(name)), text, working_folder_);
    if (!unit.embedded_headers.empty()) sources_.include_folders.push_back(embedded_folder);
  }

  Sources gather() && {
    // A header can define the macro that an earlier #include needs, so go round until nothing new is found.
    for (size_t known = 0; known != includes_.size();) {
      known = includes_.size();
      for (size_t i = 0; i < includes_.size(); ++i) resolve(includes_[i]);
    }
    for (const fs::path& folder : search_) sources_.include_folders.push_back(under(headers_folder, folder));
    if (uses_working_folder_) sources_.include_folders.push_back(under(headers_folder, working_folder_));
    if (!absolute_names_.empty()) make_absolute_names_relative();
    redirect_include_of_own_name();
    return std::move(sources_);
  }

 private:
  struct Include {
    std::string operand;
    fs::path folder;  // of the file that has it
  };

  void add(const fs::path& stored, const std::string& text, const fs::path& folder) {
    sources_.files[stored] = text;
    note_directives(text, folder);
  }

  void note_directives(const std::string& text, const fs::path& folder) {
    for (const Directive& directive : directives_in(text)) {
      if (directive.name == "define") macros_.define(directive.rest);
      if (directive.name.starts_with("include")) includes_.push_back({directive.rest, folder});
    }
  }

  bool take(const fs::path& file) {
    const fs::path stored = under(headers_folder, file);
    if (sources_.files.contains(stored)) return true;
    const auto text = read_regular_file(file);
    if (text) add(stored, *text, file.parent_path());
    return text.has_value();
  }

  // Drivers search in different orders, so each file that could be meant is taken. By value: `includes_` grows here.
  void resolve(const Include include) {
    for (const std::string& name : macros_.file_names(include.operand)) {
      const fs::path file = path_from(name);
      if (file.has_root_directory()) {
        if (take(file)) absolute_names_.insert(name);
        continue;
      }
      bool found = include.folder != working_folder_ && take(include.folder / file);
      for (const fs::path& folder : search_) found |= take(folder / file);
      if (!found || include.folder == working_folder_) uses_working_folder_ |= take(working_folder_ / file);
    }
  }

  // "/usr/share/x.h" becomes "usr/share/x.h", and so does the start of it in a macro.
  std::string without_root(std::string text) const {
    for (const std::string& name : absolute_names_)
      if (path_from(name).has_root_name()) text = worker::replace_all(text, name, under("", path_from(name)));
    for (size_t slash = text.find('/', 1); slash != std::string::npos; slash = text.find('/', slash + 1)) {
      if (std::string_view(" \t\"<=(").find(text[slash - 1]) == std::string_view::npos) continue;
      const std::string path = text.substr(slash, text.find_first_of(" \t\r\">)", slash) - slash);
      const auto starts_with_path = [&](const std::string& name) { return name.starts_with(path); };
      if (path.size() > 1 && std::ranges::any_of(absolute_names_, starts_with_path)) text.erase(slash, 1);
    }
    return text;
  }

  template <typename Rewrite>
  static void rewrite_directives(std::string& text, Rewrite rewrite) {
    const std::vector<Directive> directives = directives_in(text);
    for (auto directive = directives.rbegin(); directive != directives.rend(); ++directive) {
      const size_t length = directive->end - directive->begin;
      text.replace(directive->begin, length, rewrite(*directive, text.substr(directive->begin, length)));
    }
  }

  void make_absolute_names_relative() {
    for (auto& [path, text] : sources_.files) {
      rewrite_directives(text, [&](const Directive&, const std::string& line) { return without_root(line); });
    }
    for (BuildOption& option : sources_.options) {
      const std::string text = without_root(option.text);
      if (text != option.text) option = parse_options(text).front();
    }
    sources_.include_folders.push_back(headers_folder);
  }

  // Some programs build the one line `#include "kernel.cl"`. Saved under that name, it would include itself.
  void redirect_include_of_own_name() {
    const auto stored = std::ranges::find_if(sources_.include_folders, [&](const fs::path& folder) {
      return sources_.files.contains(folder / kernel_file);
    });
    if (stored == sources_.include_folders.end()) return;
    rewrite_directives(sources_.files[kernel_file], [&](const Directive& directive, const std::string& line) {
      const bool own_name = directive.name == "include" && macros_.file_names(directive.rest).contains(kernel_file);
      return own_name ? "#include \"" + *stored + "/" + kernel_file + "\"" : line;
    });
    sources_.include_folders.push_back(".");
  }

  fs::path working_folder_;
  std::vector<fs::path> search_;
  Macros macros_;
  std::vector<Include> includes_;
  std::set<std::string> absolute_names_;
  bool uses_working_folder_ = false;
  Sources sources_;
};

}  // namespace

Sources gather_sources(const Unit& unit) { return Gatherer(unit).gather(); }

}  // namespace clshrink::oracle::capture
