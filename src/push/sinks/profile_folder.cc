#include "push/sinks/profile_folder.h"

#include <fmt/core.h>

#include <array>
#include <ctime>
#include <map>
#include <optional>

#include "base/folders.h"
#include "store/profile_names.h"

namespace unspool::push {
namespace {

namespace fs = std::filesystem;

class FolderSink final : public Sink {
 public:
  FolderSink(const std::string& folder, uint64_t most_bytes, std::optional<User> owner)
      : folder_(folder), most_bytes_(most_bytes), owner_(std::move(owner)) {
    const ActAsUser acting(owner_);
    make_folder(folder_);
    for (const std::string& name : names_in(folder_)) {
      std::error_code error;
      const uint64_t size = fs::file_size(folder_ / name, error);
      if (const auto start = store::profile_start(name); start && !error) note(*start, size);
    }
  }

  Attempt send(const Parcel& parcel, Progress /*done*/, const std::stop_token& /*stop*/) override {
    const ActAsUser acting(owner_);
    while (!sizes_.empty() && bytes_ + disk_bytes(parcel.pprof.size()) > most_bytes_) {
      const auto oldest = sizes_.extract(sizes_.begin());
      unlink((folder_ / store::profile_name(oldest.key())).c_str());
      bytes_ -= oldest.mapped();
    }
    uint64_t start = parcel.start_epoch_ns / kMillisecond;
    while (sizes_.contains(start)) ++start;
    make_folder(folder_);
    write_file(folder_ / store::profile_name(start), parcel.pprof);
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

}  // namespace unspool::push
