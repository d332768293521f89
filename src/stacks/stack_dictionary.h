#pragma once

#include <absl/container/flat_hash_map.h>

#include <cstdint>
#include <memory>
#include <vector>

#include "base/clock.h"
#include "stacks/packed_frames.h"
#include "stacks/stack.h"

namespace unspool::stacks {

// Holds the stacks that the kernel has sent once and now refers to by key: see define_stack in
// bpf/stacks.h. A key may also stand for another's stack in some context.
// Only the thread that handles records calls it.
class StackDictionary {
 public:
  // Well before the dictionary reaches this size, it packs new stacks and ages the others sooner.
  void set_share(uint64_t bytes) { share_bytes_ = bytes; }
  bool is_over_share() const { return bytes_ > share_bytes_; }
  uint64_t bytes() const { return bytes_; }

  // While this is on, new stacks keep only their innermost frame, and are marked as truncated. The
  // kernel is made to send them again.
  void cut_new_stacks(bool cuts) { cuts_new_stacks_ = cuts; }

  void define(uint64_t key, const Stack& stack);
  // `context` may be null, if the kernel's pieces held no label.
  void define_in_context(uint64_t key, uint64_t stack_key, ContextPtr context);
  // Where every request has its own context, they must be forgotten even in a short run.
  bool has_many_contexts() const { return contexts_ > 10'000; }

  // Each returns null for an unknown key, such as the zero of a stack that was lost. Finding a
  // stack counts as using its key.
  StackPtr find(uint64_t key);
  ContextPtr find_context(uint64_t key) const;
  // Counts as a use of a key that the kernel still holds.
  void keep(uint64_t key);

  // A flood of new stacks is aged sooner, but never so soon that a sum in the kernel, which waits
  // up to two epochs to be read, could outlive its stack.
  bool is_due_to_age(uint64_t now) const;

  // Forgets stacks in two steps, so that no record on its way is left without its stack. It returns
  // the keys that have just fallen idle, which the kernel must be made to send anew before it next
  // uses them; two calls later, those still unused are dropped.
  std::vector<uint64_t> age(uint64_t now);

 private:
  struct Entry {
    StackPtr stack;  // It has no frames if they are in `packed`.
    PackedFrames packed;
    uint64_t stack_key = 0;  // An entry with no stack has this instead, and a context.
    ContextPtr context;
    uint8_t age = 0;
    bool is_cut = false;

    uint64_t bytes() const;
  };

  Entry entry_for(const Stack& stack) const;
  // Returns the entry that has the key's stack, or null.
  const Entry* use(uint64_t key);

  absl::flat_hash_map<uint64_t, Entry> stacks_;
  uint64_t share_bytes_ = UINT64_MAX;
  uint64_t bytes_ = 0;
  size_t contexts_ = 0;
  bool cuts_new_stacks_ = false;
  uint64_t aged_at_ = 0;
  size_t added_since_aging_ = 0;
};

}  // namespace unspool::stacks
