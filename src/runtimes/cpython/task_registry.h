#pragma once

#include <vector>

#include "runtimes/cpython/objects.h"

namespace unspool::runtimes::cpython {

// Finds the tasks of a process's main interpreter, where asyncio keeps them for all_tasks().
class TaskRegistry {
 public:
  explicit TaskRegistry(uint64_t runtime) : runtime_(runtime) {}

  // Looks for asyncio among the modules, if any have been imported since the last call.
  void search(Objects& objects);
  bool is_found() const { return weak_set_ != 0; }
  // Some of them may be done.
  std::vector<uint64_t> tasks(Objects& objects);

 private:
  uint64_t main_interpreter(Objects& objects) const;
  uint64_t find_modules(Objects& objects) const;
  void add_tasks_of_thread(Objects& objects, uint64_t thread, std::vector<uint64_t>& tasks);

  uint64_t runtime_;      // The address of _PyRuntime in the process.
  uint64_t modules_ = 0;  // Of sys.modules.
  uint64_t module_count_ = 0;
  uint64_t weak_set_ = 0;
  uint64_t list_offset_ = 0;  // In a thread's state; zero until a task has been found there.
};

}  // namespace unspool::runtimes::cpython
