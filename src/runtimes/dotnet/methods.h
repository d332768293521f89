#pragma once

#include <absl/container/btree_map.h>
#include <absl/container/node_hash_map.h>
#include <absl/functional/function_ref.h>

#include "runtimes/dotnet/code_offsets.h"
#include "runtimes/dotnet/code_search.h"
#include "runtimes/dotnet/module.h"

namespace unspool::runtimes::dotnet {

// Names the code of one process from its memory. The thread that handles records uses it.
class Methods {
 public:
  // A method's body, or one of its exception handlers.
  struct Function {
    CodePtr code;  // Its positions are distances from `method_start`.
    uint64_t method_start = 0;
    uint64_t start = 0;

    bool is_handler() const { return start != method_start; }
  };

  // `debugger_table` is the address of g_dacTable in the process.
  Methods(int version, uint64_t debugger_table, process::Pid pid, const Services& services);

  // Returns nothing if no method is there, or if the process has gone.
  std::optional<Function> find(uint64_t address, uint64_t time);
  bool is_stub(uint64_t address) { return search_->is_stub(address); }

 private:
  struct Entry {
    Function function;
    // The code of a dynamic method or an unloadable assembly may be replaced. Only such code has a
    // fingerprint, which is compared again once `next_check` has passed.
    std::optional<std::string> fingerprint;
    uint64_t next_check = 0;
  };

  Function read_compiled(const abi::dotnet_cursor& at);
  Function read_precompiled(const abi::dotnet_cursor& at);
  uint64_t start_of(const abi::dotnet_cursor& at, uint64_t index) const;
  // `descriptor` is a MethodDesc. The offsets are read only for a method that has lines.
  CodePtr read_method(uint64_t descriptor,
                      absl::FunctionRef<std::vector<CodeOffset>()> read_offsets);
  Module& module_at(uint64_t address);
  std::string read_fingerprint(uint64_t method_start) const;

  int version_;
  process::Pid pid_;
  const Services& services_;
  Memory memory_;
  std::unique_ptr<CodeSearch> search_;
  absl::btree_map<uint64_t, Entry> by_end_;
  absl::node_hash_map<uint64_t, Module> modules_;
};

}  // namespace unspool::runtimes::dotnet
