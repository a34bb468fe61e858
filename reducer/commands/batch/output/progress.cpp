#include "reducer/commands/batch/output/progress.h"

#include <fmt/format.h>

#include <cmath>
#include <nlohmann/json.hpp>
#include <utility>

#include "oracle/base/text.h"
#include "reducer/commands/batch/output/summary.h"

namespace clshrink::batch {

using nlohmann::json;
using State = Record::State;
using namespace std::chrono_literals;

ProgressReporter::Tally ProgressReporter::tally() const {
  Tally tally;
  std::size_t checked = 0;
  Seconds checking{}, reducing{}, reduced_builds{}, failing_builds{}, begun{};
  for (const Record& record : batch_.records) {
    if (!record.skip_reason.empty()) continue;
    ++(record.state == State::unchecked ? tally.unchecked : checked);
    checking += record.cost.wall_time;
    if (record.state == State::failing) {
      ++tally.failing;
      failing_builds += record.cost.wall_time;
      begun += record.spent;
    } else if (record.state == State::reduced) {
      ++tally.reduced;
      reduced_builds += record.cost.wall_time;
      reducing += record.spent;
    }
  }
  tally.work_done = checking + reducing + begun;
  if (checked == 0) return tally;
  // A reduction's time is estimated as a multiple of its input's build time. The multiple is averaged over the finished
  // reductions and one assumed reduction of `usual_builds`.
  constexpr double usual_builds = 50;
  const Seconds build = checking / static_cast<double>(checked) + 1ms;
  const double builds = (reducing + usual_builds * build) / (reduced_builds + build);
  const Seconds for_failures = failing_builds * builds;
  const double unchecked_share = static_cast<double>(tally.unchecked) / static_cast<double>(checked);
  tally.work_left = std::max(for_failures - begun, for_failures / 4) + unchecked_share * (checking + for_failures);
  return tally;
}

// How many jobs really run at a time: memory or a busy cluster may allow far fewer than were asked for.
double ProgressReporter::pace(const Tally& tally) const {
  const auto most = static_cast<double>(std::clamp<std::size_t>(tally.unchecked + tally.failing, 1, jobs_));
  return std::clamp((tally.work_done - work_before_) / (Clock::now() - start_ + 1ms), 1.0, most);
}

std::string ProgressReporter::status(const Tally& tally) const {
  const std::size_t all = batch_.records.size();
  std::string text = tally.unchecked > 0
                         ? fmt::format("checked {} of {}", all - tally.unchecked, all)
                         : fmt::format("reduced {} of {}", tally.reduced, tally.reduced + tally.failing);
  text += ", " + counted(findings_, "finding");
  if (!outages_.empty() && !schedule_.has_unusable_target()) return text + ", paused";
  if (!tally.work_left) return text;
  Seconds left = *tally.work_left / pace(tally);
  if (const auto deadline = schedule_.resources().deadline) left = std::min<Seconds>(left, *deadline - Clock::now());
  const double step = left > 2min ? 60 : 5;
  return text + ", about " + to_string(Seconds(step * std::max(1.0, std::ceil(left.count() / step)))) + " left";
}

void ProgressReporter::write(const json& summary) const {
  write_file(batch_.folder / batch_file::page, page_of(summary));
  write_json(batch_.folder / batch_file::summary, summary, batch_file::summary_format);
}

void ProgressReporter::tick() {
  const Time now = Clock::now();
  if (now < next_status_) return;
  next_status_ = now + 500ms;

  if (std::vector<std::string> outages = schedule_.outages(); outages != outages_) {
    for (const std::string& outage : outages) line_.note(printable(outage));
    if (outages.empty()) line_.note("The target works again.");
    outages_ = std::move(outages);
    next_page_ = now;
  }
  if (now >= next_page_) {
    const json summary = summary_of(batch_, "running", outages_);
    write(summary);
    findings_ = summary["findings"].size();
    for (const json& finding : summary["findings"]) {
      if (announced_.insert(finding["signature"]).second)
        line_.note(printable("Found " + finding["signature"].get<std::string>()));
    }
    next_page_ = now + std::max<Seconds>(2s, 50 * (Clock::now() - now));
  }
  const Tally counted = tally();
  line_.show(status(counted), std::exchange(reduced_, counted.reduced) != counted.reduced);
}

std::string ProgressReporter::close() {
  const json summary = summary_of(batch_, schedule_.is_done() ? "finished" : "stopped", schedule_.outages());
  write(summary);
  write_files_for_ci(summary, batch_.folder);
  const std::filesystem::path nearby = std::filesystem::proximate(batch_.folder);
  return text_of(summary, nearby.string().starts_with("..") ? batch_.folder : nearby);
}

}  // namespace clshrink::batch
