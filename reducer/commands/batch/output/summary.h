// What a batch has found so far: summary.json, and the same as a page and as text. docs/batch.md has the fields.
#pragma once

#include "reducer/commands/batch/batch.h"

namespace clshrink::batch {

// The entries that share one failure of one compiler, on any of its devices. The first has the smallest kernel.
using Finding = std::vector<std::size_t>;

// The most common first. They depend on the records alone, and not on the order in which the work was done.
std::vector<Finding> findings_of(const Batch& batch);

// "fixed", "same", "changed" or "unchecked", with the entry that decides it.
std::pair<const char*, std::size_t> recheck_of(const Batch& batch, const EarlierFinding& earlier);

// `status` is "running", "stopped" or "finished".
nlohmann::json summary_of(const Batch& batch, std::string_view status, const std::vector<std::string>& outages);

std::string page_of(const nlohmann::json& summary);

// junit.xml, summary.md and known-failures.json.
void write_files_for_ci(const nlohmann::json& summary, const std::filesystem::path& folder);

// For a summary with a baseline: "1 new, 0 fixed, ...", and a sentence on one of its "replaced_compilers".
std::string changes_in_words(const nlohmann::json& summary);
std::string replacement_in_words(const nlohmann::json& replaced);

// For the terminal, with paths that start at `folder`.
std::string text_of(const nlohmann::json& summary, const std::filesystem::path& folder);

// The parts of summary.json that are about single entries: each one's verdict, what has changed, and the versions.
void add_entries(nlohmann::json& summary, const Batch& batch, const std::vector<Finding>& findings);

// The page's grid of kernels by targets, for the template. False if there is only one target.
nlohmann::json grid_of(const nlohmann::json& summary);

}  // namespace clshrink::batch
