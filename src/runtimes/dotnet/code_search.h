#pragma once

#include "bpf/runtimes/dotnet/code.h"
#include "runtimes/snapshot.h"

namespace unspool::runtimes::dotnet {

// Runs the unwind hook's search for a function, in user space. It is large, so it belongs on the
// heap. The thread that handles records uses it.
class CodeSearch final : abi::host_walk {
 public:
  // `debugger_table` is the address of g_dacTable in the process.
  CodeSearch(uint64_t debugger_table, Memory memory);

  std::optional<abi::dotnet_cursor> find(uint64_t address);
  // Whether the process is still there to say that no function has this address.
  bool is_stub(uint64_t address);

 private:
  bool read(void* out, uint64_t size, uint64_t address) override;
  void on_text(uint64_t /*piece_size*/) override {}

  Memory memory_;
  Snapshot images_;  // Their tables take many reads to search, and never change.
};

}  // namespace unspool::runtimes::dotnet
