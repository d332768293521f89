#include "runtimes/hotspot/java_locks.h"

#include <algorithm>
#include <array>
#include <mutex>

#include "elf/symbol_table.h"
#include "profile/markers.h"

namespace unspool::runtimes::hotspot {
namespace {

constexpr std::string_view kLocksPackage = "java.util.concurrent.locks.";

bool is_locking_machinery(std::string_view method) {
  return method.starts_with(kLocksPackage) || method.starts_with("jdk.internal.misc.Unsafe.") ||
         method.starts_with("sun.misc.Unsafe.") || method.starts_with("java.lang.Object.") ||
         method.starts_with("java.lang.VirtualThread.") ||
         method.starts_with("java.lang.System$") ||
         method.starts_with("jdk.internal.misc.VirtualThreads.");
}

// `machinery` are the methods through which a thread has parked. Returns the class of the lock that
// it is trying to take, or an empty text if it is waiting for a condition or the like.
std::string_view lock_class_in(std::span<const std::string_view> machinery) {
  std::string_view found;
  for (std::string_view method : machinery) {
    if (!method.starts_with(kLocksPackage)) continue;
    method.remove_prefix(kLocksPackage.size());
    const std::string_view type = method.substr(0, method.find_first_of(".$"));
    if (type.ends_with("Lock")) found = type;
  }
  return found;
}

}  // namespace

// A monitor is named by its object's class, once that has been seen. Until then it is named by the
// method that waits for it, as other locks are.
class JavaLocks::Name final : public Code {
 public:
  explicit Name(std::string_view name) { set(name); }

  void set(std::string_view name) {
    const std::scoped_lock lock(mutex_);
    marker_ = profile::lock_marker(name);
  }

  std::vector<SourcePosition> functions_at(uint64_t /*position*/) const override {
    const std::scoped_lock lock(mutex_);
    return {{marker_}};
  }

 private:
  mutable std::mutex mutex_;
  std::string marker_;
};

JavaLocks::JavaLocks(Jvm& jvm, process::MappedFilePtr library, const Memory& memory)
    : jvm_(jvm), library_(std::move(library)), memory_(memory) {
  constexpr auto kMonitorEntries = std::to_array<std::string_view>(
      {"_ZN13ObjectMonitor5enterE", "_ZN13ObjectMonitor6EnterIE", "_ZN13ObjectMonitor8ReenterIE",
       "_ZN13ObjectMonitor14enter_internalE", "_ZN13ObjectMonitor16reenter_internalE"});
  // The thread that asks for a pause waits in the first of these, and the others in the next two.
  // The rest are older JVMs' own locks, in which threads also wait as a pause begins and ends.
  constexpr auto kPauses = std::to_array<std::string_view>(
      {"_ZN8VMThread7executeE", "_ZN20SafepointSynchronize5blockE",
       "_ZN18SafepointMechanism7processE", "_ZN6Thread10muxAcquireE", "_ZN7Monitor5ILockE"});
  for (const elf::Symbol& symbol : elf::SymbolTable::read_full(*library_->elf)) {
    const auto is_named = [&](std::string_view start) { return symbol.name.starts_with(start); };
    if (std::ranges::any_of(kMonitorEntries, is_named)) {
      monitor_code_.emplace_back(symbol.address, symbol.size);
    } else if (std::ranges::any_of(kPauses, is_named)) {
      pause_code_.emplace_back(symbol.address, symbol.size);
    } else if (is_named("_ZN13WatcherThread3runE")) {
      watchdog_code_.emplace_back(symbol.address, symbol.size);
    }
  }
}

bool JavaLocks::is_in(const Functions& functions, std::span<const Frame> frames) const {
  return std::ranges::any_of(frames, [&](const Frame& frame) {
    return frame.file != nullptr && frame.file->identity == library_->identity &&
           std::ranges::any_of(functions, [&](const auto& function) {
             return ElfAddress(frame.address) - function.first < function.second;
           });
  });
}

bool JavaLocks::is_pause(std::span<const Frame> frames) const { return is_in(pause_code_, frames); }

JavaLocks::Site* JavaLocks::site_of(std::span<const Frame> frames) {
  const bool is_monitor = is_in(monitor_code_, frames);
  const std::vector<std::string_view> methods = names_.methods_in(frames);
  const auto caller = std::ranges::find_if_not(methods, is_locking_machinery);
  const std::string_view type = is_monitor ? "monitor" : lock_class_in({methods.begin(), caller});
  if (type.empty()) return nullptr;
  const std::string name =
      caller == methods.end() ? std::string(type) : fmt::format("{} in {}", type, *caller);
  Site& site = sites_[name];
  if (!site.name) site = {is_monitor, 0, std::make_shared<Name>(name)};
  return &site;
}

void JavaLocks::look(const FutexWait& wait, Site& site) {
  const uint64_t thread = wait.is_still_waiting() ? jvm_.thread_names.thread_of(wait.tid) : 0;
  if (thread == 0) return;
  Snapshot snapshot(memory_);
  const ThreadList& threads = jvm_.thread_names.list();
  Heap& heap = jvm_.heap;
  const uint64_t lock =
      site.is_monitor ? threads.awaited_monitor(thread)
                      : heap.reference(snapshot, heap.object_in_handle(threads.object_of(thread)),
                                       "parkBlocker");
  if (lock == 0 || lock == site.lock) return;
  std::string type;
  if (site.is_monitor) {
    const uint64_t object = heap.object_in_handle(threads.object_of_monitor(lock));
    type = jvm_.classes.name_of(heap.class_of(snapshot, object));
  }
  if (!wait.is_still_waiting()) return;
  site.lock = lock;
  // These two classes say less of the lock than the method does.
  if (type.empty() || type == "java/lang/Object" || type == "java/lang/Class") return;
  std::ranges::replace(type, '/', '.');
  site.name->set(type);
}

std::optional<AwaitedLock> JavaLocks::lock_of(const FutexWait& wait) {
  constexpr size_t kMostStacks = 1 << 16;
  if (by_stack_.size() >= kMostStacks) {
    by_stack_.clear();
    sites_.clear();
  }
  const auto [entry, is_new] = by_stack_.try_emplace(wait.stack_key);
  if (is_new) entry->second = site_of(wait.frames);
  if (entry->second == nullptr) return std::nullopt;
  // That mutex only guards the thread's own condition variable.
  if (wait.is_for_mutex) return AwaitedLock{AwaitedLock::Role::none};
  Site& site = *entry->second;
  look(wait, site);
  return AwaitedLock{.id = site.lock != 0 ? site.lock : wait.address.value, .marker = site.name};
}

}  // namespace unspool::runtimes::hotspot
