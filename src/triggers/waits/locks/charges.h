#pragma once

#include <absl/container/flat_hash_map.h>

#include "profile/markers.h"
#include "runtimes/fixed_name.h"
#include "stacks/recorder.h"

namespace unspool::triggers {

// Sums the time that threads waited for locks, by the stack that is to blame, and records each sum
// as a sample. Only the thread that handles records calls it.
class Charges {
 public:
  enum class Blamed : uint8_t { holder, deadlocked_waiter, waiter };

  struct Charge {
    uint64_t stack_key = 0;
    stacks::StackPtr stack;
    Pid tid = 0;
    Blamed blamed = Blamed::holder;
    runtimes::CodePtr lock;
    bool is_kernel_lock = false;
    uint64_t since = 0;
    uint64_t until = 0;
    uint64_t waited = 0;  // Several threads may have waited at once.
    uint64_t count = 1;
    stacks::ContextPtr context;
  };

  void add(Charge charge);
  void record(stacks::Recorder& recorder, profile::EventId event);

 private:
  absl::flat_hash_map<std::tuple<uint64_t, Pid, Blamed, const runtimes::Code*>, Charge> sums_;
  runtimes::CodePtr deadlock_ = runtimes::fixed_name(std::string(profile::kDeadlockMarker));
  runtimes::CodePtr no_holder_ = runtimes::fixed_name(std::string(profile::kNoHolderMarker));
};

}  // namespace unspool::triggers
