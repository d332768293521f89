#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "capture/probes/cookies.h"
#include "capture/probes/links.h"
#include "capture/trigger.h"
#include "elf/file.h"

namespace unspool::capture {

struct UprobePoint {
  elf::FilePtr file;
  ElfAddress address;
  uint32_t cookie = 0;  // Below 1 << COOKIE_BITS. The program gets it from uprobe_cookie().
  std::optional<ElfAddress> semaphore;
};

// Keeps one program attached at some instructions, in each of the target's processes as they come
// and go, or else in every user of the files. A process need not have mapped a file yet. Its owner,
// a Trigger, passes on the calls of the same names.
class Uprobes {
 public:
  // Before the object is loaded. Enables the program. Throws if the kernel has no uprobes.
  Uprobes(BpfObject& bpf, Workspace& workspace, std::string program,
          const std::vector<UprobePoint>& points);

  // An instruction that the kernel refuses is left out, with a warning, unless it is so with all.
  void attach();
  // The links close in the background, and are gone when this object is.
  void detach();
  void on_process(process::ProcessChange change, const process::Process& process);
  void on_batch_end(uint64_t now);

 private:
  struct FilePoints {
    elf::FilePtr file;
    std::vector<ElfAddress> addresses;
    std::vector<uint64_t> offsets;
    std::vector<uint64_t> semaphores;
    std::vector<uint64_t> cookies;
  };

  Pid thread_to_go_by(Pid pid) const;
  void attach_process(Pid pid);
  void attach_file(const FilePoints& points, Pid pid, std::vector<UniqueFd>& links);
  void attach_newcomer(Pid pid);

  Workspace& workspace_;
  CookieProgram program_;
  std::vector<FilePoints> files_;
  uint32_t event_type_ = 0;
  bool has_multi_links_ = false;
  bool is_file_wide_ = false;
  bool is_following_ = false;
  uint64_t next_cgroup_scan_ = 0;
  std::map<Pid, std::vector<UniqueFd>> links_;  // Zero stands for every process.
  LinkCloser closer_;
};

}  // namespace unspool::capture
