#include "reducer/support/templates/render.h"

#include <re2/re2.h>

#include <kainjow/mustache.hpp>
#include <nlohmann/json.hpp>
#include <stdexcept>

#include "oracle/base/text.h"

namespace clshrink {
namespace {

namespace mustache = kainjow::mustache;

constexpr std::pair<const char*, const char*> partials[] = {
    {
        "page_style",
#include "reducer/support/templates/page.css.inc"
    },
    {
        "kernel_style",
#include "reducer/support/templates/kernel_style.css.inc"
    },
    {
        "topic_part",
#include "reducer/support/templates/topic.html.inc"
    },
    {
        "flame_part",
#include "reducer/support/templates/flame.html.inc"
    },
    {
        "bars_part",
#include "reducer/support/templates/bars.html.inc"
    },
    {
        "files_part",
#include "reducer/support/templates/files.html.inc"
    },
};

mustache::data converted(const nlohmann::json& value) {
  if (value.is_boolean()) return value.get<bool>();
  if (value.is_null() || value == "") return false;
  if (value.is_string()) return value.get<std::string>();
  if (value.is_number()) return value.dump();
  mustache::data data(value.is_array() ? mustache::data::type::list : mustache::data::type::object);
  for (const auto& item : value.items()) {
    value.is_array() ? data.push_back(converted(item.value())) : data.set(item.key(), converted(item.value()));
  }
  return data;
}

}  // namespace

std::string render(std::string_view template_text, const nlohmann::json& values) {
  // The library leaves an empty line for a section whose tags have lines of their own.
  static const RE2 lone_tag(R"((?m)^[ \t]*(\{\{[#^/]\w+\}\})\n)");
  std::string text(template_text);
  RE2::GlobalReplace(&text, lone_tag, "\\1");
  mustache::mustache parsed{text};
  if (!parsed.is_valid()) throw std::logic_error("a template is broken: " + parsed.error_message());
  // Any bytes may stand in a log or a file's name, and one bad byte spoils a whole XML file.
  parsed.set_custom_escape([](const std::string& value) { return mustache::html_escape(printable(value)); });
  mustache::data data = converted(values);
  for (const auto& partial : partials) data.set(partial.first, mustache::partial{[&] { return partial.second; }});
  return parsed.render(data);
}

}  // namespace clshrink
