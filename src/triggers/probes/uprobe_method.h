#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "elf/file.h"
#include "triggers/probes/cookies.h"
#include "triggers/workspace.h"

namespace unspool::triggers {

struct UprobePoint {
  elf::FilePtr file;
  ElfAddress address;
  uint32_t cookie = 0;  // Below COOKIE_IS_EVENT. The program gets it from uprobe_cookie().
  std::optional<ElfAddress> semaphore;
};

// Throws if the file has nothing at that address.
uint64_t offset_in(const elf::File& file, ElfAddress address);

// What keeps the probes in each process. Closing it takes them out.
using UprobeLinks = std::map<Pid, std::vector<UniqueFd>>;
// The key in UprobeLinks of what belongs to no one process.
constexpr Pid kEveryProcess = 0;

// One of the kernel's ways to put probes into processes. A process need not have mapped a file yet.
class UprobeMethod {
 public:
  virtual ~UprobeMethod() = default;

  // Puts more points into each process in `links`. They come into use in their order. One that the
  // kernel refuses is left out, with a warning; if it refuses all, this throws.
  virtual void add(std::span<const UprobePoint> points, UprobeLinks& links) = 0;
  // Puts all the points so far into one more process.
  virtual void enter(Pid pid, std::vector<UniqueFd>& links) = 0;
  // Whether a process has its parent's probes from its first instruction.
  virtual bool is_inherited() const = 0;
};

// Both are called before the BPF object is loaded, and throw if this kernel or our rights don't
// allow for the method. `most_points` is how many may be added in all.
std::unique_ptr<UprobeMethod> make_inherited_uprobes(kernel::BpfObject& bpf, CookieProgram& program,
                                                     Workspace& workspace, size_t most_points);
// This one can also probe kEveryProcess.
std::unique_ptr<UprobeMethod> make_linked_uprobes(CookieProgram& program, Workspace& workspace);

}  // namespace unspool::triggers
