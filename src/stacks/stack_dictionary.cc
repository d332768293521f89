#include "stacks/stack_dictionary.h"

namespace unspool::stacks {
namespace {

Stack without_frames(const Stack& stack) {
  return {.files = stack.files,
          .codes = stack.codes,
          .ending = stack.ending,
          .finished_in_kernel = stack.finished_in_kernel,
          .pid = stack.pid,
          .process_name = stack.process_name,
          .thread_name = stack.thread_name,
          .labels = stack.labels};
}

}  // namespace

uint64_t StackDictionary::Entry::bytes() const {
  // The table is about half full, and the allocator has a header for each of several blocks.
  constexpr uint64_t kOverhead = sizeof(Entry) + 96;
  if (!stack) {
    uint64_t total = kOverhead + sizeof(Entry);
    if (!context) return total;
    for (const auto& label : context->labels)
      total += sizeof label + label.first.size() + label.second.size();
    return total;
  }
  return kOverhead + sizeof(Entry) + sizeof(Stack) + packed.bytes() +
         (stack->frames.size() * sizeof(Frame)) +
         (stack->files.size() * sizeof(process::MappedFilePtr)) +
         (stack->codes.size() * sizeof(runtimes::CodePtr));
}

StackDictionary::Entry StackDictionary::entry_for(const Stack& stack) const {
  if (cuts_new_stacks_ && stack.frames.size() > 1) {
    Stack cut = without_frames(stack);
    cut.frames = {stack.frames.front()};
    cut.ending = unwind::Ending::buffer_full;
    cut.finished_in_kernel = false;
    return {.stack = std::make_shared<const Stack>(std::move(cut)), .is_cut = true};
  }
  // A packed stack costs a copy at each use, which a small dictionary need not pay.
  if (bytes_ > share_bytes_ / 4) {
    if (std::optional<PackedFrames> packed = PackedFrames::of(stack.frames)) {
      return {std::make_shared<const Stack>(without_frames(stack)), *std::move(packed)};
    }
  }
  return {std::make_shared<const Stack>(stack)};
}

void StackDictionary::define(uint64_t key, const Stack& stack) {
  Entry& entry = stacks_[key];
  if (!entry.stack || entry.is_cut) {
    if (entry.stack) bytes_ -= entry.bytes();
    entry = entry_for(stack);
    bytes_ += entry.bytes();
    ++added_since_aging_;
  }
  entry.age = 0;
}

void StackDictionary::define_in_context(uint64_t key, uint64_t stack_key, ContextPtr context) {
  const auto [entry, is_new] =
      stacks_.try_emplace(key, Entry{.stack_key = stack_key, .context = std::move(context)});
  if (is_new) {
    bytes_ += entry->second.bytes();
    ++contexts_;
    ++added_since_aging_;
  }
  keep(key);
}

const StackDictionary::Entry* StackDictionary::use(uint64_t key) {
  auto found = stacks_.find(key);
  if (found != stacks_.end() && !found->second.stack) {
    found->second.age = 0;
    found = stacks_.find(found->second.stack_key);
  }
  if (found == stacks_.end() || !found->second.stack) return nullptr;
  found->second.age = 0;
  return &found->second;
}

ContextPtr StackDictionary::find_context(uint64_t key) const {
  if (contexts_ == 0) return nullptr;
  const auto found = stacks_.find(key);
  return found != stacks_.end() ? found->second.context : nullptr;
}

StackPtr StackDictionary::find(uint64_t key) {
  const Entry* entry = use(key);
  if (entry == nullptr) return nullptr;
  if (entry->packed.empty()) return entry->stack;
  auto whole = std::make_shared<Stack>(*entry->stack);
  whole->frames = entry->packed.unpack();
  return whole;
}

void StackDictionary::keep(uint64_t key) { use(key); }

bool StackDictionary::is_due_to_age(uint64_t now) const {
  constexpr size_t kFlood = 10'000;
  // Ageing reads all that the kernel holds, which a large but steady dictionary should be spared.
  constexpr size_t kFloodWhenLarge = 500;
  const size_t flood = bytes_ > share_bytes_ / 4 ? kFloodWhenLarge : kFlood;
  return now >= aged_at_ + (added_since_aging_ > flood ? 300 * kMillisecond : 5 * kSecond);
}

std::vector<uint64_t> StackDictionary::age(uint64_t now) {
  constexpr uint8_t kIdle = 2;
  constexpr uint8_t kForgotten = 4;
  aged_at_ = now;
  added_since_aging_ = 0;
  std::vector<uint64_t> idle;
  for (auto& [key, entry] : stacks_) {
    if (++entry.age == kIdle || entry.is_cut) idle.push_back(key);
    if (entry.age != kForgotten) continue;
    bytes_ -= entry.bytes();
    if (!entry.stack) --contexts_;
  }
  absl::erase_if(stacks_, [](const auto& item) { return item.second.age == kForgotten; });
  return idle;
}

}  // namespace unspool::stacks
