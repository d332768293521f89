#pragma once

#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <array>
#include <functional>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include "stacks/stack_pool.h"

namespace unspool::stacks {

// What a trigger gives the recorder, besides the stack.
struct Entry {
  Occurrence occurrence;
  profile::EventId event = 0;
  int64_t value = 0;
  std::string_view marker;  // It is a literal.
};

// One call of the probe that --during names.
struct Call {
  enum class Verdict : uint8_t { pending, chosen, other, unknown };

  Verdict verdict = Verdict::pending;
  uint64_t number = 0;                           // Counts the chosen calls, if they are told apart.
  std::vector<std::pair<StackPtr, Entry>> held;  // What has happened in it, while it is pending.
  bool was_missing = false;                      // The kernel did not have it at the last review.
};

using CallPtr = std::shared_ptr<Call>;

// Lets only what happened inside the chosen calls be recorded. If the condition needs a call's
// return, its samples are held until then; those of a call that is not chosen then go to the
// event's twin (profile/calls.h). Only the thread that handles records calls it.
class CallFilter {
 public:
  struct Sink {
    std::function<void(const Stack&, const Entry&)> record;
    std::function<void(uint64_t samples)> lose;
  };

  // A call that has ended, or that is still under way as the capture ends.
  struct Stretch {
    uint64_t id = 0;
    process::Pid pid = 0;
    process::Pid tid = 0;
    uint64_t since = 0;
    uint64_t until = 0;
    bool is_under_way = false;
  };
  using Listener = std::function<void(const Stretch&, const CallPtr&)>;

  explicit CallFilter(Sink sink) : sink_(std::move(sink)) {}
  CallFilter(const CallFilter&) = delete;
  CallFilter& operator=(const CallFilter&) = delete;
  ~CallFilter();

  // `twins` are by event. An event without one keeps nothing of the other calls.
  void turn_on(std::vector<std::optional<profile::EventId>> twins);
  bool is_on() const { return any_chosen_ != nullptr; }
  void listen(Listener listener) { listener_ = std::move(listener); }

  // Takes an id from the kernel, and returns null if that is zero.
  CallPtr find(uint64_t id);
  void add(const Stack& stack, const Entry& entry);

  // The call is sure to meet the condition, though it has yet to return.
  void choose(uint64_t id);
  void end(const Stretch& stretch, bool is_chosen);
  // Gives up the calls whose end will not be reported: those that an exception has left, say.
  // `under_way` has the ids and starts of the calls that the kernel had at `now`.
  void review(const absl::flat_hash_map<uint64_t, uint64_t>& under_way, uint64_t now);
  // No call whose end is yet to be reported began before this.
  uint64_t earliest_start() const { return std::min(earliest_start_[0], earliest_start_[1]); }

  profile::Calls take_counts() { return std::exchange(counts_, {}); }

 private:
  void decide(Call& call, Call::Verdict verdict);

  Sink sink_;
  Listener listener_;
  std::vector<std::optional<profile::EventId>> twins_;
  CallPtr any_chosen_;  // It stands for every call that was chosen at its entry.
  absl::flat_hash_map<uint64_t, CallPtr> open_;
  StackPool pool_;
  size_t held_ = 0;
  uint64_t last_number_ = 0;
  std::array<uint64_t, 2> earliest_start_{};  // As of the last two reviews.
  profile::Calls counts_;
};

}  // namespace unspool::stacks
