#pragma once

#include <fcntl.h>
#include <sys/stat.h>

#include <filesystem>
#include <string>

#include "base/file.h"
#include "process/past_system.h"
#include "stacks/process_records.h"
#include "stacks/record_reader.h"

namespace unspool::replay {

// A machine on which every process has gone, and all that is left is a folder. It holds the files
// that they mapped, under their last names, and stands for their root.
class FolderSystem : public process::PastSystem {
 public:
  explicit FolderSystem(std::filesystem::path folder = {}) : folder_(std::move(folder)) {}

  std::optional<process::Credentials> credentials_of(Pid pid) const override {
    struct stat status{};
    stat(folder_.c_str(), &status);
    return process::Credentials{.user = status.st_uid, .own_pid = pid};
  }
  UniqueFd open_root_of_thread(Pid /*tid*/) const override { return open_in_folder("."); }
  UniqueFd open_root_of_process(Pid /*pid*/) const override { return open_in_folder("."); }
  UniqueFd open_mapped_file(Pid /*tid*/, const process::MapsEntry& entry) const override {
    return open_in_folder(base_name(entry.path));
  }
  ByteSpan vdso() const override { return {}; }

 private:
  UniqueFd open_in_folder(std::string_view name) const {
    return UniqueFd(folder_.empty() ? -1 : open((folder_ / name).c_str(), O_RDONLY | O_CLOEXEC));
  }

  std::filesystem::path folder_;
};

// Puts records through the same parts as a live session does, and counts each sample as one event.
class Replay final : private stacks::RecordReader::Listener {
 public:
  explicit Replay(std::filesystem::path folder = {}, stacks::Options options = {})
      : system_(std::move(folder)),
        assembly_(
            system_, following_all(std::move(options)), {{"hits", profile::Unit::events}},
            [](auto, const auto&) {}, log) {
    // The kernel that made the records has already been told.
    assembly_.runtimes.publish_to({[](auto, const auto*) {}, [](const auto&) {}});
  }

  void handle(stacks::RecordOrigin origin, ByteSpan record) {
    if (origin == stacks::RecordOrigin::perf) return handle_process_record(record, assembly_);
    reader.handle(record);
  }

  stacks::Assembly& assembly() { return assembly_; }
  stacks::Recording take() { return assembly_.recorder.take(0); }

  Log log;

 private:
  static stacks::Options following_all(stacks::Options options) {
    options.target.all = true;
    return options;
  }

  void on_sample(abi::trigger_id /*trigger*/, const stacks::Stack& stack,
                 const stacks::Occurrence& occurrence) override {
    assembly_.recorder.add(stack, occurrence, 0, static_cast<int64_t>(occurrence.count));
  }

  FolderSystem system_;
  stacks::Assembly assembly_;

 public:
  stacks::RecordReader reader{assembly_, *this};
};

}  // namespace unspool::replay
