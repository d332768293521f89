#pragma once

#include <map>
#include <tuple>
#include <vector>

#include "elf/debug_files.h"
#include "import/perf_header.h"
#include "process/past_system.h"

namespace unspool::import {

// Stands for the machine on which a perf.data file was recorded. A file that its processes mapped
// is used only if it is known to be the same.
class RecordedSystem final : public process::PastSystem {
 public:
  RecordedSystem(const PerfHeader& header, elf::DebugFiles& debug_files);

  // Takes note of the file that `entry` maps, and numbers it in place of its device and inode.
  // `build_id` is empty unless the record itself has one.
  void identify(process::MapsEntry& entry, std::string build_id);

  // Says why the file at that path was not found, and what to do.
  std::string explain_absence(const std::string& path) const;

  std::optional<process::Credentials> credentials_of(Pid pid) const override;
  UniqueFd open_root_of_thread(Pid /*tid*/) const override { return {}; }
  UniqueFd open_root_of_process(Pid pid) const override;
  UniqueFd open_mapped_file(Pid tid, const process::MapsEntry& entry) const override;
  ByteSpan vdso() const override { return vdso_; }

 private:
  struct File {
    std::string path;
    std::string build_id;
    elf::FilePtr found;
  };

  elf::FilePtr find_by_inode(const process::MapsEntry& entry) const;

  const PerfHeader& header_;
  elf::DebugFiles& debug_files_;
  Bytes vdso_;
  std::vector<File> files_;
  std::map<std::tuple<std::string, std::string, uint64_t>, uint64_t> numbers_;  // From one.
};

}  // namespace unspool::import
