#include "reducer/engine/blow_up/measure/stages.h"

#include <algorithm>
#include <map>

#include "reducer/engine/blow_up/measure/likeness.h"

namespace clshrink {

std::vector<StageCost> stages_in(const oracle::Profile& profile, Resource resource) {
  std::map<std::pair<std::string, std::string>, Cost> costs;
  std::string architecture;
  for (std::size_t index = 0; index < profile.samples.size(); ++index) {
    if (profile.architectures.contains(index)) architecture = profile.architectures.at(index);
    const oracle::Profile::Sample& sample = profile.samples[index];
    const std::string region = region_of(profile, sample);
    if (region.empty()) continue;
    Cost& cost = costs[{region.substr(0, region.find("+0x")), architecture}];
    cost.cpu_time += sample.cpu_time;
    cost.memory.count += sample.growth.count;
  }
  std::vector<StageCost> stages;
  for (const auto& [stage, cost] : costs) stages.push_back({stage.first, stage.second, cost});
  std::ranges::sort(stages, std::greater(), [&](const StageCost& stage) { return amount_of(resource, stage.cost); });
  return stages;
}

}  // namespace clshrink
