#pragma once

#include <absl/container/flat_hash_map.h>

#include <string>

#include "runtimes/tasks.h"

namespace unspool::runtimes::cpython {

// Makes sense of the stack of a thread that runs an event loop.
class LoopFrames {
 public:
  // A task was seen with this outermost function, under these frames of other tasks.
  void note_task(const CodePtr& function, const std::vector<CodeFrame>& awaiters, uint64_t reading);

  // These do as Tasks' functions of the same names. `reading` counts the calls of Tasks::list().
  bool is_idle(std::span<const Frame> frames);
  std::optional<TaskRoot> root_of(std::span<const Frame> frames, uint64_t reading);

 private:
  // What has been seen of the tasks that start in one function.
  struct Root {
    std::vector<CodeFrame> awaiters;  // The latest that were seen.
    uint64_t reading = 0;
    bool differed_then = false;  // In that reading, such tasks had different awaiters.
    bool ever_differed = false;
  };

  struct Function {
    CodePtr code;     // It is held so that no other gets its address.
    std::string key;  // The same function has different Code in a thread's stack and in a task's.
    bool is_select = false;
    bool is_loop = false;
    bool is_library = false;
  };

  const Function& function_of(const Code& code);

  absl::flat_hash_map<const Code*, Function> functions_;
  absl::flat_hash_map<std::string, Root> roots_;
};

}  // namespace unspool::runtimes::cpython
