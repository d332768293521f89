#pragma once

#include <vector>

#include "runtimes/cpython/modules.h"

namespace unspool::runtimes::cpython {

// Finds the tasks of a process's main interpreter, where asyncio keeps them for all_tasks().
class TaskRegistry {
 public:
  // `runtime` is the address of _PyRuntime in the process.
  TaskRegistry(uint64_t runtime, int minor)
      : weak_set_(runtime, "asyncio.tasks", minor >= 12 ? "_scheduled_tasks" : "_all_tasks") {}

  // Looks for asyncio among the modules, if any have been imported since the last call.
  void search(Objects& objects) { weak_set_.search(objects); }
  bool is_found() const { return weak_set_.value() != 0; }
  // Some of them may be done.
  std::vector<uint64_t> tasks(Objects& objects);

 private:
  void add_tasks_of_thread(Objects& objects, uint64_t thread, std::vector<uint64_t>& tasks);

  ModuleVariable weak_set_;
  uint64_t list_offset_ = 0;  // In a thread's state; zero until a task has been found there.
};

}  // namespace unspool::runtimes::cpython
