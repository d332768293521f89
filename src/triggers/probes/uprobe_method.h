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
  uint32_t cookie = 0;  // Below COOKIE_IS_EVENT. uprobe_cookie() gives it to the program.
  std::optional<ElfAddress> semaphore;
};

// Returns the file offset of `address`. Throws if the file has nothing at that address.
uint64_t offset_in(const elf::File& file, ElfAddress address);

// The descriptors that keep the probes in each process. Closing them removes the probes.
using UprobeLinks = std::map<Pid, std::vector<UniqueFd>>;
// The key in UprobeLinks for probes in every process that maps their files.
constexpr Pid kEveryProcess = 0;

// The points of one call to add(), numbered from zero.
using UprobeGroup = size_t;

// Whether the processes that a probed process starts are to have its probes.
enum class Heirs : uint8_t { none, children };

// One of the kernel's ways to put probes into processes. A process need not have mapped a file yet
// for the file to be probed in it.
//
// The caller's thread adds the first points; the collection thread then calls it under the
// collector's lock.
class UprobeMethod {
 public:
  virtual ~UprobeMethod() = default;

  // Puts more points into each process in `links`, which may be none. The points come into use in
  // the order given. A point that the kernel refuses is left out, with a warning; if it refuses
  // them all, this throws.
  virtual UprobeGroup add(std::span<const UprobePoint> points, UprobeLinks& links) = 0;
  // Puts a group into one more process.
  virtual void enter(UprobeGroup group, Pid pid, Heirs heirs, std::vector<UniqueFd>& links) = 0;
  // Whether a process has its parent's probes from its first instruction.
  virtual bool is_inherited() const = 0;
  // Gives up the descriptors that belong to no process, for the caller to close.
  virtual std::vector<UniqueFd> release() { return {}; }
};

// Both functions must be called before the BPF object is loaded, and throw if this kernel or our
// rights don't allow the method. `most_points` is how many points may be added in all.
std::unique_ptr<UprobeMethod> make_inherited_uprobes(kernel::BpfObject& bpf, CookieProgram& program,
                                                     Workspace& workspace, size_t most_points);
// Only the linked method can probe kEveryProcess, that is, every user of a file.
std::unique_ptr<UprobeMethod> make_linked_uprobes(CookieProgram& program, Workspace& workspace);

}  // namespace unspool::triggers
