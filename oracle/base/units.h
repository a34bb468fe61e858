// Memory and time, as users type and read them.
#pragma once

#include <chrono>
#include <compare>
#include <cstdint>
#include <string>
#include <string_view>

namespace clshrink {

struct Bytes {
  std::uint64_t count = 0;
  auto operator<=>(const Bytes&) const = default;
};
inline Bytes operator*(Bytes bytes, double factor) {
  return {static_cast<std::uint64_t>(static_cast<double>(bytes.count) * factor)};
}

using Seconds = std::chrono::duration<double>;

enum class Resource : std::uint8_t { memory, time };

// What one build may use, over its whole process tree. `time` is CPU time; a wall-clock limit follows from it.
struct Limits {
  Bytes memory;
  Seconds time{};
};

struct Cost {
  Bytes memory;  // the peak
  Seconds cpu_time{};
  Seconds wall_time{};

  // A script that waits for ssh or a container uses next to no CPU, and a compiler with threads uses more than the
  // clock.
  Seconds longer_time() const { return cpu_time > wall_time ? cpu_time : wall_time; }
};

// In bytes, or in seconds of CPU time.
inline double amount_of(Resource resource, const Cost& cost) {
  return resource == Resource::memory ? static_cast<double>(cost.memory.count) : cost.cpu_time.count();
}

// "800M", "1.5G"; "10s", "5m", "8h", "250ms". These throw BadInput, with the forms that are accepted.
Bytes parse_bytes(std::string_view text);
Seconds parse_seconds(std::string_view text);

// "210 MB", "1.5 GB"; "0.25 s", "3 min 20 s"
std::string to_string(Bytes bytes);
std::string to_string(Seconds time);
inline std::string to_string(Resource resource, double amount) {
  return resource == Resource::memory ? to_string(Bytes{1} * amount) : to_string(Seconds(amount));
}
inline std::string to_string(const Cost& cost) { return to_string(cost.memory) + ", " + to_string(cost.cpu_time); }

}  // namespace clshrink
