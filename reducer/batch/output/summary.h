// What a batch has found so far: summary.json, and the same as a page and as text. docs/batch.md has the fields.
#pragma once

#include "reducer/batch/batch.h"

namespace clshrink::batch {

// `status` is "running", "stopped" or "finished".
nlohmann::json summary_of(const Batch& batch, std::string_view status, const std::vector<std::string>& outages);

std::string page_of(const nlohmann::json& summary);

// For the terminal, with paths that start at `folder`.
std::string text_of(const nlohmann::json& summary, const std::filesystem::path& folder);

}  // namespace clshrink::batch
