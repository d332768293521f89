#include "runtimes/hotspot/virtual_threads.h"

#include <algorithm>

#include "base/clock.h"
#include "base/file.h"
#include "runtimes/hotspot/frozen_stack.h"

namespace unspool::runtimes::hotspot {
namespace {

constexpr uint32_t kMostThreads = 1 << 21;
constexpr uint32_t kMostPlatformThreads = 1 << 16;
constexpr int kMostScopes = 64;

bool is_jdks_own(std::string_view method) {
  return method.starts_with("java.") || method.starts_with("jdk.") || method.starts_with("sun.");
}

bool is_in_jvm(const Frame& frame) {
  const std::string_view file = frame.file != nullptr ? base_name(frame.file->path) : "";
  return file == "libjvm.so" || file == "libjli.so";
}

}  // namespace

bool VirtualThreads::is_in_use() {
  constexpr uint64_t kSearchPeriod = 10 * kMillisecond;
  if (thread_class_ != 0 || monotonic_ns() < next_search_) return thread_class_ != 0;
  next_search_ = monotonic_ns() + kSearchPeriod;
  boot_classes_.update();
  // VirtualThread itself is always loaded, but this class is not until one is constructed.
  if (boot_classes_.find("java/lang/VirtualThread$VThreadContinuation") == 0) return false;
  thread_class_ = boot_classes_.find("java/lang/VirtualThread");
  Snapshot snapshot(memory_);
  read_states(snapshot);
  return thread_class_ != 0;
}

// Releases differ in which states they have, and in their numbers.
void VirtualThreads::read_states(Snapshot& snapshot) {
  const auto add = [&](std::initializer_list<std::string_view> names, bool is_ready) {
    for (const std::string_view name : names) {
      const uint64_t field = jvm_.heap.static_field(snapshot, thread_class_, name);
      if (field != 0) readiness_[snapshot.number<int32_t>(field)] = is_ready;
    }
  };
  add({"PARKED", "TIMED_PARKED", "BLOCKED", "WAIT", "TIMED_WAIT"}, false);
  add({"STARTED", "RUNNABLE", "UNPARKED", "YIELDED", "UNBLOCKED"}, true);
}

std::vector<uint64_t> VirtualThreads::all_threads(Snapshot& snapshot) {
  Heap& heap = jvm_.heap;
  const auto static_set = [&](const std::string& klass, std::string_view field) {
    const uint64_t set = heap.static_field(snapshot, boot_classes_.find(klass), field);
    return heap.set_items(snapshot, heap.reference_at(snapshot, set));
  };
  boot_classes_.update();
  std::vector<uint64_t> threads = static_set(
      "jdk/internal/vm/ThreadContainers$RootContainer$TrackingRootContainer", "VTHREADS");
  const auto add_set = [&](uint64_t set) {
    std::ranges::copy(heap.set_items(snapshot, set), std::back_inserter(threads));
  };
  for (const uint64_t weak : static_set("jdk/internal/vm/ThreadContainers", "CONTAINER_REGISTRY")) {
    const uint64_t container = heap.reference(snapshot, weak, "referent");
    add_set(heap.reference(snapshot, container, "threads"));
    add_set(heap.reference(snapshot, container, "virtualThreads"));
  }
  // The threads of a StructuredTaskScope are found from the thread that opened it.
  const ThreadList& platform = jvm_.thread_names.list();
  for (const uint64_t thread : platform.newest(kMostPlatformThreads)) {
    threads.push_back(heap.object_in_handle(platform.object_of(thread)));
  }
  for (size_t i = 0; i < threads.size() && i < kMostThreads; ++i) {
    uint64_t scope = heap.reference(snapshot, threads[i], "headStackableScopes");
    for (int depth = 0; scope != 0 && depth < kMostScopes; ++depth) {
      add_set(heap.reference(snapshot, heap.reference(snapshot, scope, "flock"), "threads"));
      scope = heap.reference(snapshot, scope, "previous");
    }
  }
  return threads;
}

uint64_t VirtualThreads::tail_of(Snapshot& snapshot, uint64_t thread) {
  return jvm_.heap.reference(snapshot, thread, "cont") + jvm_.layout.continuation_tail;
}

std::optional<ParkedTask> VirtualThreads::parked(Snapshot& snapshot, uint64_t thread) {
  constexpr int32_t kSuspended = 1 << 8;  // A debugger has stopped it.
  Heap& heap = jvm_.heap;
  if (heap.class_of(snapshot, thread) != thread_class_) return std::nullopt;
  const auto state = readiness_.find(
      snapshot.number<int32_t>(heap.field(snapshot, thread, "state")) & ~kSuspended);
  if (state == readiness_.end()) return std::nullopt;
  return ParkedTask{snapshot.pointer(heap.field(snapshot, thread, "tid")),
                    hash_frozen_stack(jvm_, snapshot, tail_of(snapshot, thread)), state->second};
}

std::vector<ParkedTask> VirtualThreads::list() {
  Snapshot snapshot(memory_);
  listed_.clear();
  std::vector<ParkedTask> tasks;
  for (const uint64_t thread : all_threads(snapshot)) {
    const std::optional<ParkedTask> task = parked(snapshot, thread);
    if (task && listed_.try_emplace(task->id, thread).second) tasks.push_back(*task);
  }
  second_look_.emplace(memory_);
  has_too_many_ = snapshot.is_used_up();
  return tasks;
}

// The frames count only if two snapshots in a row agree on them.
std::optional<TaskStack> VirtualThreads::stack_of(ParkedTask& task) {
  constexpr int kMostTries = 3;
  const uint64_t thread = listed_.at(task.id);
  for (int tries = 0; tries < kMostTries && second_look_; ++tries) {
    Snapshot fresh(memory_);
    Snapshot& snapshot = tries == 0 ? *second_look_ : fresh;
    const std::optional<ParkedTask> again = parked(snapshot, thread);
    if (!again || again->id != task.id) break;
    if (std::exchange(task, *again).turn == again->turn) {
      return walk_frozen_stack(jvm_, snapshot, tail_of(snapshot, thread));
    }
  }
  return std::nullopt;
}

// A thread with none of the program's own methods is the JVM's, or a pool's that has no work.
bool VirtualThreads::is_idle(std::span<const Frame> frames) {
  const std::vector<std::string_view> methods = names_.methods_in(frames);
  if (!std::ranges::all_of(methods, is_jdks_own)) return false;
  if (std::ranges::count(methods, "jdk.internal.vm.Continuation.enter") == 0) {
    return !methods.empty() || std::ranges::any_of(frames, is_in_jvm);
  }
  return std::ranges::any_of(methods, [](std::string_view method) {
    return method.starts_with("sun.nio.ch.Poller.") && method.ends_with("Loop");
  });
}

std::optional<TaskRoot> VirtualThreads::root_of(std::span<const Frame> frames) {
  const auto entry = std::ranges::find(frames, jvm_.continuation_entry.get(), &Frame::code);
  if (entry == frames.end()) return std::nullopt;
  return TaskRoot{static_cast<size_t>(entry - frames.begin())};
}

}  // namespace unspool::runtimes::hotspot
