#include "reducer/engine/builds/language_probe.h"

#include <re2/re2.h>

#include "reducer/engine/builds/limits.h"
#include "reducer/engine/builds/runner.h"

namespace clshrink {

const passes::Language* language_built_by(const oracle::Target& target) {
  constexpr const char* probe =
      "#if defined __HIP__\n#error clshrink finds HIP\n#elif defined __CUDACC__\n#error clshrink finds CUDA\n#endif\n";
  static std::map<Digest, const passes::Language*> known;
  const Digest key = digest_of_target(target);
  if (const auto found = known.find(key); found != known.end()) return found->second;
  const std::string log = Runner(target).build({.source = probe, .limits = front_end_limits}, {}).log;
  std::string name;
  RE2::PartialMatch(log, "clshrink finds (HIP|CUDA)", &name);
  return known[key] = name.empty() ? nullptr : name == "HIP" ? &passes::hip() : &passes::cuda();
}

}  // namespace clshrink
