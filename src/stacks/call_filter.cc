#include "stacks/call_filter.h"

#include "bpf/probe_abi.h"

namespace unspool::stacks {
namespace {

// Each takes about 150 bytes. At 999 Hz this is over eight minutes of a CPU.
constexpr size_t kMostHeld = 500'000;

}  // namespace

// What a call holds points back at the call.
CallFilter::~CallFilter() {
  for (const auto& [id, call] : open_) call->held.clear();
}

void CallFilter::turn_on(std::vector<std::optional<profile::EventId>> twins) {
  twins_ = std::move(twins);
  any_chosen_ = std::make_shared<Call>(Call{.verdict = Call::Verdict::chosen});
}

CallPtr CallFilter::find(uint64_t id) {
  if (id == 0) return nullptr;
  if (id == abi::ANY_CHOSEN_CALL) return any_chosen_;
  CallPtr& call = open_[id];
  if (!call) call = std::make_shared<Call>();
  return call;
}

void CallFilter::add(const Stack& stack, const Entry& entry) {
  Call* call = entry.occurrence.context ? entry.occurrence.context->call.get() : nullptr;
  if (call == nullptr) return;
  if (call->verdict == Call::Verdict::chosen) {
    sink_.record(stack, entry);
  } else if (call->verdict == Call::Verdict::pending) {
    if (held_ == kMostHeld) return sink_.lose(entry.occurrence.count);
    ++held_;
    // The pool takes two stacks for equal if they differ only in who finished the walk.
    Stack plain = stack;
    Entry held = entry;
    if (std::exchange(plain.finished_in_kernel, false)) {
      held.occurrence.finished_in_kernel = held.occurrence.count;
    }
    call->held.emplace_back(pool_.intern(plain), std::move(held));
  } else if (call->verdict == Call::Verdict::other && entry.event < twins_.size()) {
    if (const std::optional<profile::EventId> twin = twins_[entry.event]) {
      Entry uncounted{entry.occurrence, *twin, entry.value, entry.marker};
      uncounted.occurrence.count = 0;
      sink_.record(stack, uncounted);
    }
  }
}

void CallFilter::decide(Call& call, Call::Verdict verdict) {
  if (call.verdict != Call::Verdict::pending) return;
  call.verdict = verdict;
  if (verdict == Call::Verdict::chosen) {
    call.number = ++last_number_;
    ++counts_.chosen;
  }
  if (verdict == Call::Verdict::other) ++counts_.others;
  held_ -= call.held.size();
  for (const auto& [stack, entry] : std::exchange(call.held, {})) add(*stack, entry);
}

void CallFilter::choose(uint64_t id) { decide(*find(id), Call::Verdict::chosen); }

void CallFilter::end(const Stretch& stretch, bool is_chosen) {
  const CallPtr call = find(stretch.id);
  open_.erase(stretch.id);
  if (call == any_chosen_) ++counts_.chosen;
  const Call::Verdict otherwise =
      stretch.is_under_way ? Call::Verdict::unknown : Call::Verdict::other;
  decide(*call, is_chosen ? Call::Verdict::chosen : otherwise);
  if (listener_) listener_(stretch, call);
}

// A call that has just ended is missing too, but the record of its end comes by the next review.
void CallFilter::review(const absl::flat_hash_map<uint64_t, uint64_t>& under_way, uint64_t now) {
  absl::erase_if(open_, [&](const auto& entry) {
    Call& call = *entry.second;
    const bool is_missing = !under_way.contains(entry.first);
    const bool is_gone = std::exchange(call.was_missing, is_missing) && is_missing;
    if (is_gone) decide(call, Call::Verdict::unknown);
    return is_gone;
  });
  for (const auto& [id, since] : under_way) now = std::min(now, since);
  earliest_start_ = {now, earliest_start_[0]};
  pool_.drop_unused();
}

}  // namespace unspool::stacks
