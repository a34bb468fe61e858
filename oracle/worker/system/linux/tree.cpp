#include "oracle/worker/system/linux/tree.h"

#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <map>
#include <sstream>

#include "oracle/worker/system/scratch.h"

namespace clshrink::worker {
namespace {

namespace fs = std::filesystem;

// Finding out which pages are shared walks the page tables, so it is done only when it can matter by this much.
constexpr std::uint64_t worth_a_walk = 8 << 20;

void add_listed_children(pid_t parent, std::vector<pid_t>& found) {
  std::error_code error;
  for (fs::directory_iterator task(proc(parent) / "task", error), end; task != end; task.increment(error)) {
    std::ifstream children(task->path() / "children");
    for (pid_t child = 0; children >> child;) found.push_back(child);
  }
}

// For kernels that keep no lists of children.
void add_scanned_children(pid_t parent, std::vector<pid_t>& found) {
  std::error_code error;
  for (fs::directory_iterator entry("/proc", error), end; entry != end; entry.increment(error)) {
    const auto pid = static_cast<pid_t>(std::strtol(entry->path().filename().c_str(), nullptr, 10));
    if (pid > 0 && stat_of(entry->path()).parent == parent) found.push_back(pid);
  }
}

Duration cpu_time_of_reaped() {
  rusage usage{};
  getrusage(RUSAGE_CHILDREN, &usage);
  return std::chrono::seconds(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
         Duration(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec);
}

struct Memory {
  std::uint64_t reserved = 0, anonymous = 0;
  bool operator==(const Memory&) const = default;
};

std::uint64_t anonymous_once(const std::map<pid_t, Memory>& processes) {
  std::uint64_t sum = 0, largest = 0;
  for (const auto& [pid, memory] : processes) {
    sum += memory.anonymous;
    largest = std::max(largest, memory.anonymous);
  }
  if (sum - largest < worth_a_walk) return sum;
  sum = 0;
  for (const auto& [pid, memory] : processes) {
    const std::string shares = read_file(proc(pid) / "smaps_rollup");
    sum += kilobyte_field(shares, "Pss_Anon:") + kilobyte_field(shares, "Pss_Shmem:");
  }
  return std::max(sum, largest);
}

}  // namespace

fs::path proc(pid_t pid) { return "/proc/" + std::to_string(pid); }

Stat stat_of(const fs::path& folder) {
  const std::string text = read_file(folder / "stat");
  std::istringstream fields(text.substr(text.rfind(')') + 1));
  Stat stat;
  std::string skipped;
  fields >> stat.state >> stat.parent;
  for (int i = 0; i < 9; ++i) fields >> skipped;
  for (long ticks = 0, i = 0; i < 4 && fields >> ticks; ++i) (i < 2 ? stat.own_ticks : stat.childrens_ticks) += ticks;
  return stat;
}

std::string line_after(const std::string& text, const std::string& start) {
  const auto at = ("\n" + text).find("\n" + start);
  return at == std::string::npos ? "" : text.substr(at + start.size(), text.find('\n', at) - at - start.size());
}

std::uint64_t number_in(const std::string& text) { return std::strtoull(text.c_str(), nullptr, 10); }

std::uint64_t kilobyte_field(const std::string& text, const std::string& name) {
  return number_in(line_after(text, name)) << 10;
}

std::vector<pid_t> descendants() {
  static const auto add_children =
      fs::exists("/proc/thread-self/children") ? add_listed_children : add_scanned_children;
  std::vector<pid_t> found;
  add_children(getpid(), found);
  for (std::size_t i = 0; i < found.size(); ++i) add_children(found[i], found);
  return found;
}

TreeUsage measure_descendants() {
  TreeUsage usage{.cpu_time = cpu_time_of_reaped()};
  std::map<pid_t, Memory> processes;
  std::uint64_t files = 0;  // mostly the same libraries in each
  for (const pid_t pid : descendants()) {
    const Stat stat = stat_of(proc(pid));
    usage.cpu_time += Duration((stat.own_ticks + stat.childrens_ticks) * 1'000'000 / sysconf(_SC_CLK_TCK));
    const std::string status = read_file(proc(pid) / "status");
    usage.highest_peak = std::max(usage.highest_peak, kilobyte_field(status, "VmHWM:"));
    files = std::max(files, kilobyte_field(status, "RssFile:"));
    const Memory memory{kilobyte_field(status, "VmSize:"),
                        kilobyte_field(status, "RssAnon:") + kilobyte_field(status, "RssShmem:")};
    // Between vfork and exec, a child shows all of its parent's memory as its own.
    const auto parent = processes.find(stat.parent);
    if (parent == processes.end() || parent->second != memory) processes[pid] = memory;
  }
  usage.resident = files + anonymous_once(processes);
  return usage;
}

void forget_peaks() {
  for (const pid_t pid : descendants()) std::ofstream(proc(pid) / "clear_refs") << "5";
}

}  // namespace clshrink::worker
