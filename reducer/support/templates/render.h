// Mustache templates. templates.cmake compiles them into the program.
#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>
#include <string_view>

namespace clshrink {

// {{x}} is escaped for HTML, and {{&x}} is not. Null and the empty string count as false.
// The templates of this folder are partials, such as {{>page_style}}; render.cpp has their names.
std::string render(std::string_view template_text, const nlohmann::json& values);

}  // namespace clshrink
