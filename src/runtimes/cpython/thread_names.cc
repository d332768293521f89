#include "runtimes/cpython/thread_names.h"

#include <algorithm>

namespace unspool::runtimes::cpython {
namespace {

constexpr size_t kMostThreads = 1 << 16;

// An id fits in the first digit of an integer, which follows its size.
process::Pid id_of(Objects& objects, uint64_t thread) {
  return static_cast<process::Pid>(objects.field(objects.attribute(thread, "_native_id"), 1));
}

}  // namespace

std::string_view ThreadNames::find(process::Pid tid, uint64_t time) {
  if (known_.size() >= kMostThreads) known_.clear();
  Known& known = known_[tid];
  if (time < known.stale_at) return known.name;
  if (known.first_seen_at == 0) known.first_seen_at = time;
  // A thread that has ended keeps the name that it had.
  if (const std::optional<process::Credentials> credentials = system_.credentials_of(tid)) {
    std::string name = read_name(credentials->own_pid);
    if (!name.empty()) known.name = std::move(name);
  }
  // A thread is listed only once it is running Python, so a new one is soon looked for again.
  const uint64_t age = time - std::min(time, known.first_seen_at);
  known.stale_at = monotonic_ns() + (known.name.empty() ? std::min(age, 10 * kSecond) : kSecond);
  return known.name;
}

std::string ThreadNames::read_name(process::Pid own_id) {
  Objects objects(version_, memory_, known_objects_);
  const auto look_up = [&]() -> uint64_t {
    const auto found = threads_.find(own_id);
    return found != threads_.end() && id_of(objects, found->second) == own_id ? found->second : 0;
  };
  if (const uint64_t start = monotonic_ns(); look_up() == 0 && start >= listing_.due()) {
    list_threads(objects);
    listing_.charge(start, monotonic_ns() - start);
  }
  const uint64_t thread = look_up();
  return thread != 0 ? objects.text_of(objects.attribute(thread, "_name")) : "";
}

void ThreadNames::list_threads(Objects& objects) {
  if (active_.value() == 0) active_.search(objects);
  threads_.clear();
  for (const uint64_t thread : objects.dict_values(active_.value())) {
    if (threads_.size() < kMostThreads) threads_[id_of(objects, thread)] = thread;
  }
}

}  // namespace unspool::runtimes::cpython
