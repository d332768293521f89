#pragma once

#include <absl/container/flat_hash_map.h>

#include "bpf/abi.h"
#include "stacks/assembly.h"

namespace unspool::stacks {

// Turns the records of one walk in the kernel (bpf/abi.h) into a Stack.
class StackDecoder {
 public:
  explicit StackDecoder(Assembly& assembly) : assembly_(assembly) {}

  void add_hand_off(const abi::hand_off_record& record);
  void add_page(const abi::stack_page_record& record);
  void add_absent_page(const abi::absent_page_record& record);
  void add_runtime_frames(const abi::record_header& header, ByteSpan record);

  // `frames` are those that follow the record. The result is valid until the next call.
  const Stack& decode(const abi::stack_record& record, std::span<const uint64_t> frames);

 private:
  struct Pending {
    uint64_t time = 0;
    StackCopy copy;
  };

  Assembly& assembly_;
  absl::flat_hash_map<uint32_t, Pending> pending_;                                  // By slot.
  absl::flat_hash_map<uint32_t, std::pair<uint64_t, runtimes::Walk>> interpreted_;  // Likewise.
};

}  // namespace unspool::stacks
