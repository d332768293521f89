#include "triggers/waits/locks/ledger.h"

namespace unspool::triggers {

void Ledger::begin_wait(Pid tid, uint64_t time) {
  end_wait(tid, time);
  sum_of_starts_ += waiting_[tid] = advance_to(time);
}

void Ledger::end_wait(Pid tid, uint64_t time) {
  const auto wait = waiting_.extract(tid);
  if (!wait) return;
  const uint64_t start = std::max(wait.mapped(), released_at_);
  sum_of_starts_ -= start;
  if (advance_to(time) > start) owed_[tid] += latest_ - start;
}

uint64_t Ledger::release(Pid holder, uint64_t time) {
  end_wait(holder, time);
  released_at_ = advance_to(time);
  uint64_t charge = (waiting_.size() * released_at_) - sum_of_starts_;
  sum_of_starts_ += charge;
  absl::erase_if(owed_, [&](const auto& entry) {
    if (entry.first != holder) charge += entry.second;
    return entry.first != holder;
  });
  return charge;
}

uint64_t Ledger::write_off(Pid tid, uint64_t time) {
  end_wait(tid, time);
  const auto owed = owed_.extract(tid);
  return owed ? owed.mapped() : 0;
}

}  // namespace unspool::triggers
