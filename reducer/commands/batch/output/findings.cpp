// The distinct failures among a batch's entries.
#include <algorithm>
#include <tuple>
#include <utility>

#include "oracle/base/errors.h"
#include "reducer/commands/batch/output/similarity.h"
#include "reducer/commands/batch/output/summary.h"
#include "reducer/engine/result/result.h"

namespace clshrink::batch {
namespace {

std::optional<Trigrams> reduced_shape(const Batch& batch, std::size_t entry) try {
  const Record& record = batch.records[entry];
  if (record.tokens == 0) return std::nullopt;
  const std::string file = Result{.spec = batch.entries[entry].spec()}.kernel_file();
  return trigrams_of(read_file(batch.folder / result_folder_of(batch.entries[entry], record) / file));
} catch (const BadInput&) {
  return std::nullopt;
}

// Each entry joins the first finding whose smallest kernel resembles its own. An entry that is not reduced yet is a
// finding by itself.
void split_by_likeness(const Batch& batch, const Finding& group, std::vector<Finding>& findings) {
  std::vector<std::pair<Trigrams, std::size_t>> shapes;  // and the place in `findings`
  for (const std::size_t entry : group) {
    std::optional<Trigrams> shape = reduced_shape(batch, entry);
    const auto alike =
        std::ranges::find_if(shapes, [&](const auto& known) { return shape && are_alike(*shape, known.first); });
    if (alike != shapes.end()) {
      findings[alike->second].push_back(entry);
      continue;
    }
    if (shape) shapes.emplace_back(std::move(*shape), findings.size());
    findings.push_back({entry});
  }
}

}  // namespace

std::vector<Finding> findings_of(const Batch& batch) {
  std::map<std::pair<oracle::Signature, CompilerVersion>, Finding> groups;
  for (std::size_t entry = 0; entry < batch.entries.size(); ++entry) {
    const Record& record = batch.records[entry];
    // The oldest records do not name their compiler.
    const CompilerVersion compiler =
        record.compiler.name.empty() ? CompilerVersion{batch.entries[entry].settings->target} : record.compiler;
    if (record.is_failure()) groups[{record.signature, compiler}].push_back(entry);
  }
  // Two signatures can differ and still be the same failure: an older release wrote coarser signatures, and a hot spot
  // may be a frame deeper.
  for (auto& [failure, group] : groups) {
    if (!failure.first.is_coarse && failure.first.hot_spot.empty()) continue;
    const auto same = std::ranges::find_if(groups, [&own = failure](const auto& other) {
      const auto& [signature, compiler] = other.first;
      return other.first != own && !other.second.empty() && !signature.is_coarse && compiler == own.second &&
             (own.first.is_coarse || signature.is_specific()) && own.first.matches(signature);
    });
    if (same != groups.end()) std::ranges::move(std::exchange(group, {}), std::back_inserter(same->second));
  }
  std::erase_if(groups, [](const auto& group) { return group.second.empty(); });
  std::vector<Finding> findings;
  for (auto& [failure, group] : groups) {
    std::ranges::sort(group, {}, [&](std::size_t entry) {
      const Record& record = batch.records[entry];
      return std::tuple(record.tokens == 0, record.tokens, record.bytes, entry);
    });
    if (!failure.first.is_specific()) {
      split_by_likeness(batch, group, findings);
    } else {
      findings.push_back(std::move(group));
    }
  }
  std::ranges::stable_sort(findings, std::greater(), &Finding::size);
  return findings;
}

std::pair<const char*, std::size_t> recheck_of(const Batch& batch, const EarlierFinding& earlier) {
  const auto first = [&](const auto& holds) {
    return std::ranges::find_if(earlier.entries, [&](std::size_t entry) { return holds(batch.records[entry]); });
  };
  const auto none = earlier.entries.end();
  if (const auto same = first([&](const Record& now) { return now.signature.resembles(earlier.signature); });
      same != none)
    return {"same", *same};
  if (const auto open = first([](const Record& now) { return now.state == Record::State::unchecked; }); open != none)
    return {"unchecked", *open};
  if (const auto other = first([](const Record& now) { return now.state != Record::State::builds; }); other != none)
    return {"changed", *other};
  return {"fixed", earlier.entries.front()};
}

}  // namespace clshrink::batch
