#include "triggers/waits/locks/lock_finder.h"

#include <ranges>

#include "base/file.h"
#include "runtimes/fixed_name.h"
#include "symbols/kallsyms.h"

namespace unspool::triggers {
namespace {

constexpr size_t kMostCached = 1 << 16;
constexpr size_t kMostFiles = 256;
// A lock's function is this near the innermost user frame. One that is further out may have been
// interrupted by a signal's handler.
constexpr size_t kDeepestLockFrame = 6;

void make_room(auto& cache, size_t most = kMostCached) {
  if (cache.size() >= most) cache.clear();
}

uint64_t lock_address(uint64_t futex, LockStyle style) {
  // glibc's readers sleep on the third word of a pthread_rwlock_t, and its writers on the fourth.
  if (style == LockStyle::read_write) return (futex - 8) / 8 * 8;
  return style == LockStyle::word_before ? futex - 4 : futex;
}

// The kernel lists its variables only if it was built with CONFIG_KALLSYMS_ALL.
absl::flat_hash_map<uint64_t, std::string> read_kernel_variables() {
  absl::flat_hash_map<uint64_t, std::string> variables;
  const std::string kallsyms = try_read_file("/proc/kallsyms").value_or("");
  symbols::for_each_listed_symbol(kallsyms, [&](const symbols::ListedSymbol& symbol) {
    if (symbol.has_type_in("dDbB")) variables.try_emplace(symbol.address.value, symbol.name);
  });
  return variables;
}

}  // namespace

std::optional<runtimes::AwaitedLock> LockFinder::lock_of(
    const abi::lock_record& wait, const stacks::Stack& stack,
    absl::FunctionRef<bool()> is_still_waiting) {
  const abi::lock& lock = wait.lock;
  const bool is_mutex = lock.kind == abi::LOCK_MUTEX_FUTEX;
  const bool is_futex = is_mutex || lock.kind == abi::LOCK_SOME_FUTEX;
  uint64_t address = lock.address;
  std::optional<LockStyle> style;
  if (is_futex) {
    const runtimes::FutexWait futex{
        wait.header.tid, RuntimeAddress(address), lock.is_timed != 0, is_mutex, wait.stack,
        stack.frames,    is_still_waiting};
    for (const auto& resident : workspace_.runtimes.in(stack.pid)) {
      runtimes::Locks* locks = resident->instance->locks();
      if (auto found = locks != nullptr ? locks->lock_of(futex) : std::nullopt) {
        return found->role != runtimes::AwaitedLock::Role::none ? found : std::nullopt;
      }
    }
    style = is_mutex ? LockStyle::at_futex : style_of(wait.stack, stack);
    if (!style) return std::nullopt;
    address = lock_address(address, *style);
  }

  make_room(by_stack_and_address_);
  runtimes::CodePtr& marker = by_stack_and_address_[{wait.stack, address}];
  if (!marker && !is_futex) marker = marker_for(name_in_kernel(lock));
  if (!marker && style == LockStyle::futex_of_the_thread) marker = marker_for("of parking_lot");
  if (!marker) marker = marker_for(name_in_process(stack.pid, RuntimeAddress(address)));
  return runtimes::AwaitedLock{.id = address, .marker = marker};
}

std::optional<LockStyle> LockFinder::style_of(uint64_t stack_key, const stacks::Stack& stack) {
  make_room(styles_);
  const auto [entry, is_new] = styles_.try_emplace(stack_key);
  if (!is_new) return entry->second;
  const auto is_kernel = [](const auto& frame) { return frame.kind == profile::FrameKind::kernel; };
  for (const stacks::Frame& frame :
       stack.frames | std::views::drop_while(is_kernel) | std::views::take(kDeepestLockFrame)) {
    if (frame.file == nullptr || !frame.file->elf) break;
    entry->second = symbols_of(*frame.file).style_at(ElfAddress(frame.address));
    if (entry->second) break;
  }
  return entry->second;
}

const LockSymbols& LockFinder::symbols_of(const process::MappedFile& file) {
  make_room(symbols_, kMostFiles);
  return symbols_.try_emplace(file.identity, *file.elf, debug_files_).first->second;
}

// Only code is in the process table, but a file's variables lie at a fixed distance from its code.
std::string LockFinder::name_in_process(Pid pid, RuntimeAddress address) {
  for (const auto& [end, mapping] : workspace_.processes.get(pid).space->mappings()) {
    const ElfAddress in_file = mapping.address_of(address);
    if (!mapping.file || !mapping.file->elf || !is_writable(*mapping.file->elf, in_file)) continue;
    std::string name = symbols_of(*mapping.file).variable_at(in_file);
    if (!name.empty()) return name;
    return fmt::format("{}+{:#x}", base_name(mapping.file->path), in_file.value);
  }
  return fmt::format("{:#x}", address.value);
}

// A profile must not give away the kernel's addresses.
std::string LockFinder::name_in_kernel(const abi::lock& lock) {
  if (lock.kind == abi::LOCK_ADDRESS_SPACE) return "mmap_lock";
  if (!kernel_variables_) kernel_variables_ = read_kernel_variables();
  const auto found = kernel_variables_->find(lock.address);
  if (found != kernel_variables_->end()) return found->second;
  return lock.kind == abi::LOCK_KERNEL_MUTEX ? "kernel mutex" : "kernel rwsem";
}

runtimes::CodePtr LockFinder::marker_for(const std::string& name) {
  make_room(markers_);
  runtimes::CodePtr& marker = markers_[name];
  if (!marker) marker = runtimes::fixed_name(profile::lock_marker(name));
  return marker;
}

}  // namespace unspool::triggers
