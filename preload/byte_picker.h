#pragma once

#include <cstdint>

namespace unspool::preload {

// Chooses which of one thread's allocations to sample. The bytes that the thread asks for are cut
// into stretches, and one byte of each stretch is picked at random. The block that holds it stands
// for the whole stretch, so the expected total of any stack is the true one, and no loop can stay
// in step with the picks. A block as large as a stretch stands for just itself.
//
// It starts as zeros, and uses no floating point, which would change the program's exception flags.
struct BytePicker {
  // This is all that most allocations cost. If it returns false, call weigh().
  bool passes_over(uint64_t size) {
    if (size >= countdown) [[unlikely]] {
      return false;
    }
    countdown -= size;
    return true;
  }

  // Returns the bytes that the block stands for, or zero if it is not sampled. `interval` is the
  // length of any stretch that begins now, and may differ from call to call.
  uint64_t weigh(uint64_t size, uint64_t interval) {
    if (stretch == 0) begin_stretch(interval);
    if (size >= stretch) {
      begin_stretch(interval);
      return size;
    }
    uint64_t weight = 0;
    while (size >= countdown) {
      size -= countdown;
      if (has_picked) {
        begin_stretch(interval);
      } else {
        has_picked = true;
        weight += stretch;
        countdown = after_pick;
      }
    }
    countdown -= size;
    return weight;
  }

  void begin_stretch(uint64_t length) {
    // This is the generator called wyrand.
    random += 0xa0761d6478bd642f;
    const auto product = static_cast<__uint128_t>(random) * (random ^ 0xe7037ed1a0b428db);
    stretch = length;
    countdown = 1 + (static_cast<uint64_t>(product ^ (product >> 64)) % length);
    after_pick = length - countdown;
    has_picked = false;
  }

  uint64_t countdown;  // The bytes up to the pick, and after that up to the end of the stretch.
  uint64_t stretch;
  uint64_t after_pick;
  uint64_t random;
  bool has_picked;
};

}  // namespace unspool::preload
