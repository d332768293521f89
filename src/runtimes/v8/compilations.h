#pragma once

#include <absl/container/btree_map.h>

#include <functional>

#include "base/clock.h"
#include "base/time_share.h"
#include "runtimes/v8/functions.h"

namespace unspool::runtimes::v8 {

// What an optimising compiler made of a function. A position in it is an offset in its machine
// code. It never changes once it has been read, so any thread may ask it for names.
struct OptimisedCode final : Code {
  struct InlinedCall {
    FunctionPtr callee;  // It is null for a builtin.
    SourcePlace call;
  };

  std::vector<SourcePosition> functions_at(uint64_t offset) const override;

  FunctionPtr function;
  std::vector<Position> positions;
  std::vector<InlinedCall> inlinings;
};

// One stretch of machine code in V8's heap. Only the thread that handles records uses it.
struct Compilation {
  enum class Kind : uint8_t { stub, regexp, baseline, optimised };

  // Returns what is running at `address`, if this is the code of `function`.
  std::optional<CodeFrame> frame_of(const Function& function, uint64_t address) const;
  // Returns what is running at `address` where no frame says which function this is the code of.
  CodeFrame frame_at(uint64_t address) const;

  Kind kind = Kind::stub;
  uint64_t start = 0;
  uint64_t object = 0;  // Its Code.
  Bytes header;         // It changes when other code takes this place.
  uint64_t checked_at = 0;

  CodePtr name;                                    // For a stub or a regular expression.
  std::shared_ptr<const OptimisedCode> optimised;  // For optimised code.
  size_t bytecode_hash = 0;                        // This and `steps` are for baseline code.
  std::vector<BaselineStep> steps;
};

// Finds machine code from an address in it. The function in a frame can't say which code is running
// there: it points to other code after a loop has been replaced on the stack, or optimised code has
// been thrown away. Only the thread that handles records calls it.
class Compilations {
 public:
  // `bytecode_sizes` gives what read_baseline_steps() needs.
  Compilations(const Heap& heap, Functions& functions, std::function<ByteSpan()> bytecode_sizes)
      : heap_(heap), functions_(functions), bytecode_sizes_(std::move(bytecode_sizes)) {}

  // Returns the code that was at `address` at `time`, or null. The result is valid until the next
  // call.
  Compilation* find(uint64_t address, uint64_t time);

 private:
  std::optional<uint64_t> search_for_start(uint64_t address) const;
  void read(uint64_t start);
  std::shared_ptr<const OptimisedCode> read_optimised(uint64_t code);

  const Heap& heap_;
  Functions& functions_;
  std::function<ByteSpan()> bytecode_sizes_;
  absl::btree_map<uint64_t, Compilation> by_end_;
  size_t bytes_ = 0;
  TimeShare vain_searches_{20, 20 * kMillisecond};  // A search of another JIT's code is long.
};

}  // namespace unspool::runtimes::v8
