#include "runtimes/beam/machine.h"

#include <elf.h>

#include <algorithm>

#include "base/clock.h"
#include "base/units.h"
#include "runtimes/warnings.h"

namespace unspool::runtimes::beam {
namespace {

constexpr int kMostEarlyStacks = 1000;

// Compiled code is in shared memory that is mapped twice, or with +JMsingle in anonymous memory.
bool is_code_block(const process::MapsEntry& entry) {
  return entry.executable && !entry.path.starts_with('[') &&
         (!entry.has_file() || entry.path.starts_with("/memfd:") ||
          entry.path.starts_with("/dev/shm/"));
}

}  // namespace

Machine::Machine(int release, process::Pid pid, process::Mapping emulator, const Services& services)
    : release_(release),
      pid_(pid),
      emulator_(std::move(emulator)),
      services_(services),
      memory_(services.system, pid) {}

bool Machine::on_mapping(const process::MapsEntry& entry) {
  if (!is_code_block(entry)) return false;
  blocks_.insert(entry.start.value);
  code_ = {*blocks_.begin(), std::max(code_.end, entry.end.value)};
  return true;
}

void Machine::look(bool has_run_code) {
  if (modules_ || blocks_.empty() || has_given_up_) return;
  const uint64_t start = monotonic_ns();
  if (!has_run_code && start < attempts_.due()) return;
  for (const elf::Segment& segment : emulator_.file->elf->segments()) {
    if (segment.type == PT_LOAD && segment.memory_size > segment.file_size) search(segment);
  }
  attempts_.charge(start, monotonic_ns() - start);
  if (modules_ || !has_run_code) return;

  const bool is_readable = !memory_.bytes(emulator_.start.value, 1).empty();
  has_given_up_ = !is_readable || ++early_stacks_ > kMostEarlyStacks;
  if (has_given_up_ && services_.system.is_running(pid_)) {
    warn_of_native_frames(
        services_.log, *emulator_.file,
        is_readable ? "Unspool can't find the modules of this build of BEAM" : kMemoryIsUnreadable);
  }
}

void Machine::search(const elf::Segment& variables) {
  const uint64_t address = variables.address.value + emulator_.bias();
  const Bytes values = memory_.bytes(address, std::min<uint64_t>(variables.memory_size, 16 * kMiB));
  if (!atoms_) atoms_ = Atoms::find(values, release_, memory_);
  if (!atoms_) return;
  for (auto block = blocks_.begin(); !shared_code_ && block != blocks_.end(); ++block) {
    shared_code_ = SharedCode::find(*block, *atoms_, memory_);
  }
  if (!shared_code_) return;
  if (const std::optional<size_t> offset = Modules::find_tables(values, code_, memory_)) {
    modules_.emplace(address + *offset, shared_code_->active_index, *atoms_, memory_);
  }
}

}  // namespace unspool::runtimes::beam
