#include "runtimes/hotspot/threads.h"

#include <algorithm>
#include <ranges>

#include "base/clock.h"
#include "bpf/runtimes/walker.h"
#include "runtimes/characters.h"

namespace unspool::runtimes::hotspot {
namespace {

constexpr uint32_t kMostThreads = 1 << 16;
constexpr uint64_t kNameLifetime = kSecond;
constexpr uint64_t kRetryDelay = 10 * kMillisecond;
constexpr uint64_t kListLifetime = 10 * kSecond;
constexpr uint64_t kLongestIdle = 600 * kSecond;
constexpr size_t kManyThreads = 4096;

}  // namespace

ThreadList::ThreadList(const Tables& tables, const Memory& memory)
    : memory_(memory),
      head_(tables.get("Threads::_thread_list|ThreadsSMRSupport::_java_thread_list")),
      next_(tables.find("JavaThread::_next")),
      length_(next_ ? 0 : tables.get("ThreadsList::_length")),
      array_(next_ ? 0 : tables.get("ThreadsList::_threads")),
      os_thread_(tables.get("JavaThread::_osthread|Thread::_osthread")),
      id_(tables.get("OSThread::_thread_id")),
      object_(tables.get("JavaThread::_threadObj")),
      monitor_(tables.get("JavaThread::_current_pending_monitor|Thread::_current_pending_monitor")),
      monitors_object_(tables.get("ObjectMonitor::_object")),
      state_(tables.get("JavaThread::_thread_state")),
      last_java_sp_(tables.get("JavaThread::_anchor") +
                    tables.get("JavaFrameAnchor::_last_Java_sp")),
      has_handles_(tables.version() >= 16) {}

std::vector<uint64_t> ThreadList::newest(uint32_t most) const {
  std::vector<uint64_t> threads;
  const uint64_t head = memory_.pointer(head_);
  if (next_) {
    for (uint64_t thread = head; thread != 0 && threads.size() < most;
         thread = memory_.pointer(thread + *next_)) {
      threads.push_back(thread);
    }
    return threads;
  }
  const auto length = memory_.number<uint32_t>(head + length_);
  const uint32_t count = std::min(length, most);
  const uint64_t first = memory_.pointer(head + array_) + ((length - count) * sizeof(uint64_t));
  const Bytes array = memory_.bytes(first, count * sizeof(uint64_t));
  for (ByteReader reader(array); !reader.at_end();) threads.push_back(reader.read<uint64_t>());
  std::ranges::reverse(threads);
  return threads;
}

process::Pid ThreadList::id_of(uint64_t thread) const {
  return memory_.number<process::Pid>(memory_.pointer(thread + os_thread_) + id_);
}

uint64_t ThreadList::object_of(uint64_t thread) const {
  const uint64_t field = memory_.pointer(thread + object_);
  return has_handles_ ? memory_.pointer(field) : field;
}

bool ThreadList::has_java_frames(uint64_t thread) const {
  constexpr uint32_t kInJava = 8;  // _thread_in_Java, of the JDK's JavaThreadState.
  return memory_.number<uint32_t>(thread + state_) == kInJava ||
         memory_.pointer(thread + last_java_sp_) != 0;
}

uint64_t ThreadList::object_of_monitor(uint64_t monitor) const {
  const uint64_t field = memory_.pointer(monitor + monitors_object_);
  // A weak handle may have a tag in its low bits.
  return has_handles_ ? memory_.pointer(field & ~uint64_t{3}) : field;
}

ThreadNames::ThreadNames(const Tables& tables, const Memory& memory,
                         const abi::hotspot_layout& layout, const Classes& classes,
                         const Heap& heap, const process::System& system)
    : memory_(memory),
      layout_(layout),
      heap_(heap),
      system_(system),
      list_(tables, memory),
      name_(classes.field(classes.well_known("java/lang/Thread"), "name", "Ljava/lang/String;")),
      characters_(classes.field(classes.well_known("java/lang/String"), "value", "[")),
      coder_(classes.field(classes.well_known("java/lang/String"), "coder", "B")) {}

std::string_view ThreadNames::find(process::Pid tid, std::string_view comm, uint64_t time) {
  forget_idle(time);
  Known& known = known_[tid];
  known.used_at = time;
  const bool is_new = known.stale_at == 0 || known.comm != comm;
  if (!is_new && time < known.stale_at) return known.name;

  if (is_new) {
    const std::optional<process::Credentials> credentials = system_.credentials_of(tid);
    known = {.comm = std::string(comm),
             .own_id = credentials ? credentials->own_pid : 0,
             .used_at = time};
  }
  const uint64_t thread = known.own_id != 0 ? thread_with_id(known.own_id, is_new) : 0;
  std::string name = thread != 0 ? name_of(thread) : "";
  // A Java thread has no name while its object is being constructed, or moved by a collection.
  known.stale_at = monotonic_ns() + (thread != 0 && name.empty() ? kRetryDelay : kNameLifetime);
  // A thread that has renamed itself since the sample had another name then.
  if (!name.empty() && (name.starts_with(comm) || system_.name_of(tid) == comm)) {
    known.name = std::move(name);
  }
  return known.name;
}

uint64_t ThreadNames::thread_of(process::Pid tid) {
  const auto known = known_.find(tid);
  return known != known_.end() ? thread_with_id(known->second.own_id, false) : 0;
}

// The JVM's own threads are not in the list, and must not each have it read again and again.
uint64_t ThreadNames::thread_with_id(process::Pid own_id, bool is_new) {
  const auto look_up = [&]() -> uint64_t {
    const auto found = threads_.find(own_id);
    return found != threads_.end() && list_.id_of(found->second) == own_id ? found->second : 0;
  };
  if (const uint64_t thread = look_up()) return thread;
  constexpr uint32_t kJustStarted = 8;
  if (is_new) read_ids(kJustStarted);
  const uint64_t start = monotonic_ns();
  if (look_up() == 0 && start >= listing_.due() &&
      (is_new || start >= listed_at_ + kListLifetime)) {
    read_ids(kMostThreads);
    listed_at_ = start;
    listing_.charge(start, monotonic_ns() - start);
  }
  return look_up();
}

void ThreadNames::read_ids(uint32_t most) {
  if (threads_.size() > kMostThreads) threads_.clear();
  for (const uint64_t thread : list_.newest(most)) threads_[list_.id_of(thread)] = thread;
}

uint64_t ThreadNames::reference_at(uint64_t address) const {
  return abi::hotspot_decode_reference(&layout_, memory_.pointer(address));
}

std::string ThreadNames::name_of(uint64_t thread) const {
  if (!name_ || !characters_) return {};
  const auto find_characters = [&] {
    const uint64_t object = heap_.object_in_handle(list_.object_of(thread));
    const uint64_t string = reference_at(object + *name_);
    return std::pair(string, reference_at(string + *characters_));
  };
  const auto [string, array] = find_characters();
  // Java 8 has an array of characters. Later ones have bytes, and a coder that gives their width.
  const uint16_t element = coder_ ? 1 : 2;
  const uint16_t width = coder_ && memory_.number<uint8_t>(string + *coder_) == 0 ? 1 : 2;
  const uint64_t size =
      std::min<uint64_t>(uint64_t{element} * memory_.number<uint32_t>(array + heap_.array_length()),
                         uint64_t{width} * abi::MAX_NAME_LENGTH);
  std::string name;
  append_characters(name, memory_.bytes(array + heap_.array_start(element), size), width);
  // A collection may have moved the objects while we read them.
  const bool is_whole =
      find_characters() == std::pair(string, array) && name.find('\0') == std::string::npos;
  return is_whole ? name : "";
}

// A wait is reported when it ends, so a name is kept long after the thread's last sample.
void ThreadNames::forget_idle(uint64_t time) {
  if (time < next_sweep_) return;
  next_sweep_ = time + kSecond;
  const uint64_t longest = known_.size() > kManyThreads ? kListLifetime : kLongestIdle;
  absl::erase_if(known_, [&](const auto& entry) { return entry.second.used_at + longest < time; });
}

}  // namespace unspool::runtimes::hotspot
