#pragma once

#include <cstdint>
#include <vector>

#include "base/byte_reader.h"
#include "bpf/runtimes/abi.h"

namespace unspool::runtimes {

// A value that a hook passed to add_hint().
struct Hint {
  int32_t kind = 0;
  uint64_t value = 0;
};

// The frames that one runtime listed for one stack, innermost first.
struct FrameList {
  // `entries` are the frames and the hints, as the hook added them.
  static FrameList of(const abi::frame_list& list, std::span<const abi::runtime_frame> entries);

  uint64_t runtime = 0;  // Its runtime_identity.
  abi::runtime_outcome outcome = abi::RUNTIME_COMPLETE;
  std::vector<abi::runtime_frame> frames;
  std::vector<Hint> hints;
};

// What the runtimes' hooks found on one stack. Addresses on the stack are only their low halves.
struct Findings {
  uint32_t stack_pointer = 0;             // Where the innermost native frame starts.
  std::vector<uint32_t> frame_ends;       // Where each native frame ends.
  std::vector<abi::runtime_frame> notes;  // In order of the native frames that they are about.
  std::vector<FrameList> lists;

  // Each reads a record of that kind, with what follows it.
  void read_frame_ends_record(ByteSpan record);
  void read_runtime_record(ByteSpan record);
  // Forgets the ends and notes of all but the first `count` native frames.
  void keep_native_frames(size_t count);
};

}  // namespace unspool::runtimes
