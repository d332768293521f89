#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/functional/function_ref.h>

#include <deque>
#include <map>
#include <vector>

#include "bpf/wait_abi.h"
#include "stacks/stack.h"

namespace unspool::triggers {

// Says where the path goes before a wait.
enum class WaitRole : uint8_t {
  // The waiter needed all that its waker did, such as to make a message. The path stays there.
  dependency,
  // The waiter met a lock's holder, or a runtime's pause, by chance. The path returns to the waiter
  // where the wait began.
  lock,
  // A runtime's watchdog slept while the other threads worked. The path goes on in one of those.
  watch,
};

// One wait of one thread, and the start of the run that followed it. Its stacks belong to whoever
// fills the history, and are null if they were lost or there are none.
struct PastWait {
  abi::run_id run{};
  uint64_t previous_start = 0;  // Of the run that ended as the wait began.
  uint64_t since = 0;
  uint64_t woken = 0;  // Zero if no waker was seen.
  abi::run_id waker{};
  const stacks::Stack* stack = nullptr;
  const stacks::Stack* waker_stack = nullptr;
  const stacks::Stack* rival = nullptr;
  Pid rival_tid = 0;
  Pid pid = 0;
  uint16_t kind = abi::WAIT_SLEEP;
  WaitRole role = WaitRole::dependency;
  stacks::ContextPtr context;
};

// A stretch of the critical path.
struct Leg {
  enum class Kind : uint8_t {
    running,
    waiting_for_cpu,
    blocked,    // By something that is not in the target, and so has no history.
    lost,       // The path can't be followed further back, as a record was lost.
    forgotten,  // Likewise, as the history was full.
  };

  Kind kind = Kind::running;
  uint64_t since = 0;
  uint64_t until = 0;
  Pid tid = 0;
  const PastWait* wait = nullptr;  // Set if the thread was waiting.
  // The stack that was taken next on the path, which for a running thread is usually its own.
  const stacks::Stack* next_stack = nullptr;
};

// Holds every wait of the target's threads, and finds the critical path through them. Which waits
// mattered is known only at the end, so the path is followed backwards from there.
class History {
 public:
  void add(PastWait wait) {
    waits_.push_back(std::move(wait));
    has_changed_ = true;
  }
  // The thread of `run` began to end its whole process at `time`.
  void add_group_exit(Pid pid, uint64_t time, abi::run_id run);

  size_t size() const { return waits_.size(); }
  uint64_t median_time() const { return waits_[waits_.size() / 2].run.start; }
  void forget_before(uint64_t time);
  uint64_t whole_since() const { return whole_since_; }

  // Visits the legs that lead up to the moment `until` of `run`, the latest first. They cover the
  // time back to `since` exactly.
  void follow(Pid pid, abi::run_id run, uint64_t since, uint64_t until,
              absl::FunctionRef<void(const Leg&)> visit);

 private:
  struct GroupExit {
    uint64_t time = 0;
    abi::run_id run{};
  };

  // A thread, and the last moment at which it had work to do.
  struct Activity {
    abi::run_id run{};
    uint64_t until = 0;
  };

  void prepare();
  Activity latest_beside(const PastWait& watch, uint64_t time);
  const PastWait* wait_before(abi::run_id run) const;
  const GroupExit* exit_that_ended(Pid pid, abi::run_id run, uint64_t time) const;

  std::deque<PastWait> waits_;  // Nearly in order of their runs' starts.
  absl::flat_hash_map<Pid, std::vector<GroupExit>> group_exits_;
  // Each thread's waits, by process and task. follow() fills it if it meets a watchdog.
  absl::flat_hash_map<Pid, std::map<uint32_t, std::vector<const PastWait*>>> by_thread_;
  uint64_t whole_since_ = 0;
  bool has_changed_ = false;  // Since the last path was followed.
};

}  // namespace unspool::triggers
