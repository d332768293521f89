#include "runtimes/cpython/task_registry.h"

#include <absl/container/flat_hash_set.h>

namespace unspool::runtimes::cpython {
namespace {

constexpr size_t kMostThreads = 1 << 16;
constexpr size_t kMostTasks = 1 << 20;

// A list's head and each of its links is a pointer to the next and then one to the previous.
bool is_list_of_tasks(Objects& objects, uint64_t head) {
  const uint64_t first = objects.memory().pointer(head);
  return first != head && objects.memory().pointer(first + 8) == head &&
         objects.type_of(first - objects.version().tasks.task_link) == Type::task;
}

}  // namespace

// Releases of one version may add fields to a thread's state, so the list is looked for nearby.
void TaskRegistry::add_tasks_of_thread(Objects& objects, uint64_t thread,
                                       std::vector<uint64_t>& tasks) {
  constexpr uint64_t kFarthest = 64;
  const TaskLayout& at = objects.version().tasks;
  for (uint64_t offset = at.thread_tasks - kFarthest;
       list_offset_ == 0 && offset <= at.thread_tasks + kFarthest; offset += 8) {
    if (is_list_of_tasks(objects, thread + offset)) list_offset_ = offset;
  }
  if (list_offset_ == 0) return;
  absl::flat_hash_set<uint64_t> seen{0, thread + list_offset_};
  for (uint64_t link = objects.memory().pointer(thread + list_offset_);
       tasks.size() < kMostTasks && seen.insert(link).second;
       link = objects.memory().pointer(link)) {
    tasks.push_back(link - at.task_link);
  }
}

std::vector<uint64_t> TaskRegistry::tasks(Objects& objects) {
  Snapshot& memory = objects.memory();
  const Version& version = objects.version();
  std::vector<uint64_t> tasks;
  if (version.tasks.thread_tasks != 0) {
    uint64_t thread =
        memory.pointer(weak_set_.main_interpreter(objects) + version.layout.interpreter_threads);
    for (size_t count = 0; thread != 0 && count < kMostThreads; ++count) {
      add_tasks_of_thread(objects, thread, tasks);
      thread = memory.pointer(thread + version.layout.thread_next);
    }
  } else if (const std::vector<uint64_t> attributes = objects.attributes_of(weak_set_.value());
             !attributes.empty() && objects.type_of(attributes.front()) == Type::set) {
    for (const uint64_t reference : objects.set_items(attributes.front())) {
      tasks.push_back(objects.field(reference));
    }
  }
  std::erase_if(tasks, [&](uint64_t task) { return objects.type_of(task) != Type::task; });
  return tasks;
}

}  // namespace unspool::runtimes::cpython
