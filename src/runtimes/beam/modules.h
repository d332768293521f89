#pragma once

#include <array>

#include "runtimes/beam/module.h"
#include "runtimes/recent.h"

namespace unspool::runtimes::beam {

// Finds the module that has an address, as one process loads and purges them. The thread that
// handles records uses it.
class Modules {
 public:
  // Looks for BEAM's tables of modules among the emulator's variables, and returns their offset.
  // They have no symbol, and can't be told until a few modules have been loaded into `code`.
  static std::optional<size_t> find_tables(ByteSpan variables, Module::Range code,
                                           const Memory& memory);

  // `tables` and `active_index` are addresses in the process.
  Modules(uint64_t tables, uint64_t active_index, Atoms atoms, Memory memory);

  // Catches up with the process. Once that has gone, what was read before still serves.
  void refresh();

  bool has_function_at(uint64_t address) { return module_with_function_at(address) != nullptr; }
  // Whether the address is known to be in a module, but in none of its functions.
  bool has_helper_at(uint64_t address);
  // These answer as Module's do, for any address.
  CodePtr function_at(uint64_t address);
  std::optional<int32_t> frame_words_at(uint64_t address);

 private:
  // BEAM has three of these, and uses them in turn.
  struct Table {
    uint64_t ranges, count, room;
    uint64_t last_found;
  };
  using Tables = std::array<Table, 3>;

  struct Entry {
    size_t bytes() const { return module.bytes(); }

    Module module;
    uint64_t checked_in = 0;  // A generation.
    size_t charged = 0;
  };

  // Each may return null. The result is valid until the next call.
  Module* module_at(uint64_t address);
  Module* module_with_function_at(uint64_t address);

  uint64_t tables_;
  uint64_t active_index_;
  Atoms atoms_;
  Memory memory_;
  std::array<uint64_t, 7> state_{};  // Enough of the tables to tell when they have changed.
  uint64_t generation_ = 0;          // Counts those changes.
  std::vector<Module::Range> ranges_;
  Recent<Entry> entries_;
};

}  // namespace unspool::runtimes::beam
