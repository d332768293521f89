#include "triggers/waits/locks/charges.h"

namespace unspool::triggers {
namespace {

void add_innermost(stacks::Stack& stack, const runtimes::CodePtr& marker) {
  stack.frames.insert(stack.frames.begin(),
                      {.kind = profile::FrameKind::marker, .code = marker.get()});
  stack.codes.push_back(marker);
}

}  // namespace

void Charges::add(Charge charge) {
  if (charge.waited == 0) return;
  const std::tuple key(charge.stack_key, charge.tid, charge.blamed, charge.lock.get());
  const auto found = sums_.find(key);
  if (found == sums_.end()) {
    sums_.emplace(key, std::move(charge));
    return;
  }
  Charge& sum = found->second;
  sum.since = std::min(sum.since, charge.since);
  sum.until = std::max(sum.until, charge.until);
  sum.waited += charge.waited;
  sum.count += charge.count;
}

void Charges::record(stacks::Recorder& recorder, profile::EventId event) {
  for (const auto& [key, sum] : std::exchange(sums_, {})) {
    stacks::Stack stack = *sum.stack;
    // The kernel does the same for every futex.
    std::erase_if(stack.frames, [&](const stacks::Frame& frame) {
      return !sum.is_kernel_lock && frame.kind == profile::FrameKind::kernel;
    });
    if (sum.blamed != Blamed::holder) {
      add_innermost(stack, sum.blamed == Blamed::waiter ? no_holder_ : deadlock_);
    }
    add_innermost(stack, sum.lock);
    const stacks::Occurrence occurrence{.time = sum.since,
                                        .tid = sum.tid,
                                        .count = sum.count,
                                        .duration = sum.until - std::min(sum.since, sum.until),
                                        .context = sum.context};
    recorder.add(stack, occurrence, event, static_cast<int64_t>(sum.waited));
  }
}

}  // namespace unspool::triggers
