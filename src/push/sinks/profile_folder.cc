#include "push/sinks/profile_folder.h"

#include <fmt/core.h>

#include <array>
#include <ctime>
#include <map>
#include <optional>

#include "base/folders.h"

namespace unspool::push {
namespace {

namespace fs = std::filesystem;

constexpr const char* kUpToSeconds = "%Y%m%dT%H%M%S.";

// "20260301T142500.125Z.pb.gz"
std::string name_for(uint64_t epoch_ms) {
  const auto seconds = static_cast<time_t>(epoch_ms / 1000);
  tm parts{};
  std::array<char, 64> text{};
  strftime(text.data(), text.size(), kUpToSeconds, gmtime_r(&seconds, &parts));
  return fmt::format("{}{:03}Z.pb.gz", text.data(), epoch_ms % 1000);
}

std::optional<uint64_t> start_of(const std::string& name) {
  tm parts{};
  const char* rest = strptime(name.c_str(), kUpToSeconds, &parts);
  if (rest == nullptr) return std::nullopt;
  const uint64_t epoch_ms = (timegm(&parts) * 1000ULL) + std::strtoull(rest, nullptr, 10);
  return name_for(epoch_ms) == name ? std::optional(epoch_ms) : std::nullopt;
}

class FolderSink final : public Sink {
 public:
  FolderSink(const std::string& folder, uint64_t most_bytes, std::optional<User> owner)
      : folder_(folder), most_bytes_(most_bytes), owner_(std::move(owner)) {
    const ActAsUser acting(owner_);
    make_folder(folder_);
    for (const std::string& name : names_in(folder_)) {
      std::error_code error;
      const uint64_t size = fs::file_size(folder_ / name, error);
      if (const auto start = start_of(name); start && !error) note(*start, size);
    }
  }

  Attempt send(const Parcel& parcel, Progress /*done*/, const std::stop_token& /*stop*/) override {
    const ActAsUser acting(owner_);
    while (!sizes_.empty() && bytes_ + disk_bytes(parcel.pprof.size()) > most_bytes_) {
      const auto oldest = sizes_.extract(sizes_.begin());
      unlink((folder_ / name_for(oldest.key())).c_str());
      bytes_ -= oldest.mapped();
    }
    uint64_t start = parcel.start_epoch_ns / kMillisecond;
    while (sizes_.contains(start)) ++start;
    make_folder(folder_);
    write_file(folder_ / name_for(start), parcel.pprof);
    note(start, parcel.pprof.size());
    return {.samples = parcel.samples};
  }

 private:
  void note(uint64_t start, uint64_t size) { bytes_ += sizes_[start] = disk_bytes(size); }

  fs::path folder_;
  uint64_t most_bytes_;
  std::optional<User> owner_;
  std::map<uint64_t, uint64_t> sizes_;  // By start.
  uint64_t bytes_ = 0;
};

}  // namespace

std::unique_ptr<Sink> make_folder_sink(const std::string& folder, uint64_t most_bytes,
                                       std::optional<User> owner) {
  return std::make_unique<FolderSink>(folder, most_bytes, std::move(owner));
}

std::vector<std::string> profiles_between(const std::string& folder, int64_t from_ns,
                                          int64_t to_ns) {
  std::vector<std::string> paths;
  std::optional<std::string> running_at_first;  // The last to start before the range does.
  for (const std::string& name : names_in(folder)) {
    if (!name.ends_with(".pb.gz")) continue;
    const std::optional<uint64_t> start = start_of(name);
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

}  // namespace unspool::push
