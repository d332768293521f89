#include "store/profile_names.h"

#include <fmt/format.h>

#include <array>
#include <cstdlib>
#include <ctime>
#include <filesystem>

#include "base/clock.h"
#include "base/folders.h"

namespace unspool::store {

namespace fs = std::filesystem;

constexpr const char* kUpToSeconds = "%Y%m%dT%H%M%S.";

std::string profile_name(uint64_t epoch_ms) {
  const auto seconds = static_cast<time_t>(epoch_ms / 1000);
  tm parts{};
  std::array<char, 64> text{};
  strftime(text.data(), text.size(), kUpToSeconds, gmtime_r(&seconds, &parts));
  return fmt::format("{}{:03}Z.pb.gz", text.data(), epoch_ms % 1000);
}

std::optional<uint64_t> profile_start(const std::string& name) {
  tm parts{};
  const char* rest = strptime(name.c_str(), kUpToSeconds, &parts);
  if (rest == nullptr) return std::nullopt;
  const uint64_t epoch_ms = (timegm(&parts) * 1000ULL) + std::strtoull(rest, nullptr, 10);
  return profile_name(epoch_ms) == name ? std::optional(epoch_ms) : std::nullopt;
}

std::vector<std::string> profiles_between(const std::string& folder, int64_t from_ns,
                                          int64_t to_ns) {
  std::vector<std::string> paths;
  std::optional<std::string> running_at_first;  // The last to start before the range does.
  for (const std::string& name : names_in(folder)) {
    if (!name.ends_with(".pb.gz")) continue;
    const std::optional<uint64_t> start = profile_start(name);
    const auto start_ns = static_cast<int64_t>(start.value_or(0) * kMillisecond);
    if (start && start_ns <= from_ns) {
      running_at_first = fs::path(folder) / name;
    } else if (!start || start_ns < to_ns) {
      paths.push_back(fs::path(folder) / name);
    }
  }
  if (running_at_first) paths.insert(paths.begin(), *running_at_first);
  return paths;
}

}  // namespace unspool::store
