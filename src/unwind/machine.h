#pragma once

#include <cstdint>
#include <optional>

#include "base/address.h"
#include "bpf/abi.h"
#include "unwind/ending.h"

namespace unspool::unwind {

class CallFrameInfo;
struct FrameRules;

// A thread's registers in one frame, of which only some may be known.
struct Registers : abi::registers {
  Registers() : abi::registers{} {}
  explicit Registers(const abi::registers& raw) : abi::registers(raw) {}

  std::optional<uint64_t> get(uint64_t number) const {
    if (number >= abi::REGISTER_COUNT || ((known >> number) & 1) == 0) return std::nullopt;
    return value[number];
  }

  void set(size_t number, std::optional<uint64_t> content) {
    value[number] = content.value_or(0);
    known = (known & ~(uint64_t{1} << number)) | (uint64_t{content.has_value()} << number);
  }

  RuntimeAddress pc() const { return RuntimeAddress(value[abi::PC_REGISTER]); }
  // A return address may be the first byte of the next function, or of another line.
  RuntimeAddress lookup_address() const { return interrupted != 0 ? pc() : pc() - 1; }
};

// What is mapped at an address that can be executed.
struct MappedCode {
  enum class Kind : uint8_t {
    unmapped,
    anonymous,
    claimed,  // A runtime unwinds it: see Machine::step_by_runtime.
    unreadable_file,
    file
  };

  Kind kind = Kind::unmapped;
  const CallFrameInfo* info = nullptr;  // For a file; valid until the walk ends.
  ElfAddress address;
};

// The process being walked, as it was at the moment of the sample. A Machine serves one walk, on
// the thread that takes it.
class Machine {
 public:
  virtual ~Machine() = default;

  virtual std::optional<uint64_t> read_word(uint64_t address) = 0;
  virtual MappedCode code_at(RuntimeAddress address) = 0;

  // Returns what a return address was before a return probe replaced it. Called once for each
  // frame.
  virtual uint64_t original_return_address(uint64_t found) { return found; }

  // Returns empty stacks unless this is known to be a Go thread.
  virtual abi::go_stacks go_stacks() { return {}; }

  // Returns the rules that a runtime has published for its claimed code, or null. They are valid
  // until the next call.
  virtual const FrameRules* runtime_rules_at(RuntimeAddress /*address*/) { return nullptr; }
  // Has the runtime that claimed the code move `registers` on from the frame of that index to its
  // caller. Returns how the stack ends, if it does.
  virtual std::optional<Ending> step_by_runtime(size_t /*frame*/, Registers& /*registers*/) {
    return Ending::no_unwind_info;
  }
  // The walk has found where on the stack the frame of that index ends.
  virtual void on_frame_end(size_t /*frame*/, uint64_t /*address*/) {}
};

}  // namespace unspool::unwind
