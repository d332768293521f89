#include "runtimes/cpython/asyncio.h"

#include <algorithm>

namespace unspool::runtimes::cpython {
namespace {

using State = Task::State;

constexpr uint64_t kLongestStart = 2 * kSecond;
constexpr uint64_t kSearchPeriod = 100 * kMillisecond;
constexpr size_t kMostAwaiters = 64;

bool is_parked(const Task& task) {
  return task.state != State::done && task.state != State::running;
}

void append(std::vector<CodeFrame>& frames, const Task& task) {
  if (frames.size() > abi::MAX_USER_FRAMES) return;
  frames.insert(frames.end(), task.frames.begin(), task.frames.end());
}

}  // namespace

bool Asyncio::is_in_use() {
  if (registry_.is_found()) return true;
  const uint64_t now = monotonic_ns();
  if (now >= next_search_) {
    next_search_ = now + kSearchPeriod;
    Objects objects = snapshot();
    registry_.search(objects);
  }
  return registry_.is_found() || now < first_asked_at_ + kLongestStart;
}

void Asyncio::link_awaiters(Objects& objects) {
  absl::flat_hash_map<uint64_t, uint64_t> waiters;
  for (const auto& [address, listed] : listed_) {
    if (listed.task.state != State::waiting) continue;
    // Of several that await one future, always take the same.
    uint64_t& waiter = waiters[listed.task.awaited];
    waiter = std::max(waiter, address);
  }
  for (auto& [address, listed] : listed_) {
    listed.awaiter = awaiter_of(objects, address, waiters);
    if (listed.awaiter != 0) listed_.at(listed.awaiter).awaits_task = true;
  }
  // Tasks that await one another in a ring would otherwise all be left out.
  for (auto& [address, listed] : listed_) {
    if (!listed.awaits_task || std::ranges::count(awaiters_of(address), address) == 0) continue;
    listed_.at(std::exchange(listed.awaiter, 0)).awaits_task = false;
  }
}

std::vector<uint64_t> Asyncio::awaiters_of(uint64_t task) const {
  std::vector<uint64_t> awaiters;
  while (awaiters.size() < kMostAwaiters && (task = listed_.at(task).awaiter) != 0) {
    awaiters.push_back(task);
  }
  return awaiters;
}

std::vector<ParkedTask> Asyncio::list() {
  Objects objects = snapshot();
  if (!registry_.is_found()) registry_.search(objects);
  if (!registry_.is_found()) return {};
  ++readings_;
  listed_.clear();
  for (const uint64_t address : registry_.tasks(objects)) {
    Task task = read_task(objects, address);
    if (task.state != State::done) listed_.emplace(address, Listed{std::move(task)});
  }
  link_awaiters(objects);
  has_too_many_ = objects.memory().is_used_up();
  if (has_too_many_) listed_.clear();
  second_look_.emplace(snapshot());

  std::vector<ParkedTask> parked;
  std::vector<CodeFrame> awaiters;
  for (const auto& [address, listed] : listed_) {
    const Task& task = listed.task;
    uint64_t turn = listed.hash;
    awaiters.clear();
    for (const uint64_t awaiter : awaiters_of(address)) {
      append(awaiters, listed_.at(awaiter).task);
      turn = absl::HashOf(turn, listed_.at(awaiter).hash);
    }
    // Whoever made a task has usually yet to await it when it is first ready.
    if (task.state != State::unstarted && !task.frames.empty()) {
      loop_frames_.note_task(task.frames.back().code, awaiters, readings_);
    }
    if (is_parked(task) && !listed.awaits_task) {
      parked.push_back({address, turn, task.state != State::waiting});
    }
  }
  return parked;
}

// A task's frames count only if two snapshots in a row agree on them.
std::optional<Task> Asyncio::confirm(uint64_t task) {
  constexpr int kMostTries = 3;
  Task earlier = listed_.at(task).task;
  for (int tries = 0; tries < kMostTries && second_look_; ++tries) {
    Objects fresh = snapshot();
    Task later = read_task(tries == 0 ? *second_look_ : fresh, task);
    if (later.hash() == earlier.hash()) return later;
    earlier = std::move(later);
  }
  return std::nullopt;
}

std::optional<TaskStack> Asyncio::stack_of(ParkedTask& task) {
  std::optional<Task> own = confirm(task.id);
  if (!own || !is_parked(*own)) return std::nullopt;
  task.is_ready = own->state != State::waiting;
  TaskStack stack{std::move(own->frames)};
  // The innermost frames are the ones that are missing, so none of the others can be placed.
  if (own->is_too_deep) return TaskStack{.ending = unwind::Ending::too_deep};
  const std::vector<uint64_t> awaiters = awaiters_of(task.id);
  for (const uint64_t address : awaiters) {
    const std::optional<Task> awaiter = confirm(address);
    if (!awaiter || awaiter->hash() != listed_.at(address).hash) return std::nullopt;
    append(stack.frames, *awaiter);
  }
  if (awaiters.size() == kMostAwaiters || stack.frames.size() > abi::MAX_USER_FRAMES) {
    stack.frames.resize(std::min<size_t>(stack.frames.size(), abi::MAX_USER_FRAMES));
    stack.ending = unwind::Ending::too_deep;
  }
  return stack;
}

}  // namespace unspool::runtimes::cpython
