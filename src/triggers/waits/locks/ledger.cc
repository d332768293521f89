#include "triggers/waits/locks/ledger.h"

namespace unspool::triggers {

void Ledger::begin_wait(Pid tid, uint64_t time) {
  end_wait(tid, time);
  sum_of_starts_ += waiting_[tid] = advance_to(time);
}

void Ledger::add_debt(Pid tid, uint64_t wait_began) {
  const uint64_t start = std::max(wait_began, released_at_);
  if (latest_ == start) return;
  Debt& debt = owed_[tid];
  debt = {debt.time + (latest_ - start), latest_};
}

void Ledger::end_wait(Pid tid, uint64_t time) {
  const auto wait = waiting_.extract(tid);
  if (!wait) return;
  advance_to(time);
  sum_of_starts_ -= std::max(wait.mapped(), released_at_);
  add_debt(tid, wait.mapped());
}

uint64_t Ledger::release(Pid holder, uint64_t time) {
  end_wait(holder, time);
  const uint64_t new_sum_of_starts = waiting_.size() * advance_to(time);
  uint64_t charge = 0;
  Debt own;
  if (const auto found = owed_.find(holder); found != owed_.end()) {
    own = found->second;
    for (const auto& [tid, began] : waiting_) add_debt(tid, began);
  } else {
    charge = new_sum_of_starts - sum_of_starts_;
  }
  released_at_ = latest_;
  sum_of_starts_ = new_sum_of_starts;

  for (auto& [tid, debt] : owed_) {
    const uint64_t until = std::min(debt.until, own.until);
    const uint64_t after_the_holders_wait = std::min(debt.time, debt.until - until);
    const uint64_t beside_the_holder = std::min(debt.time - after_the_holders_wait, own.time);
    charge += debt.time - beside_the_holder;
    debt = {beside_the_holder, until};
  }
  absl::erase_if(owed_, [](const auto& entry) { return entry.second.time == 0; });
  return charge;
}

uint64_t Ledger::write_off(Pid tid, uint64_t time) {
  end_wait(tid, time);
  const auto owed = owed_.extract(tid);
  return owed ? owed.mapped().time : 0;
}

}  // namespace unspool::triggers
