#pragma once

#include <absl/container/btree_map.h>
#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>

#include <list>

#include "runtimes/runtime.h"
#include "runtimes/v8/heap.h"

namespace unspool::runtimes::v8 {

// The machine code of one WebAssembly module. V8 keeps that outside its heap, in a C++ NativeModule
// which no constant describes. So each field is found by what it points to, and checked: every
// WasmCode starts with the address of its NativeModule, and then that of its instructions.
class WasmModule {
 public:
  // Returns nothing unless `address` is a NativeModule.
  static std::optional<WasmModule> read(const Heap& heap, uint64_t address, std::string url);

  uint64_t address() const { return address_; }
  // Returns false once the module has been freed, even if another has its address.
  bool is_still_there() const;
  // Returns the function whose code is at `address`, or null.
  CodePtr function_at(uint64_t address);

 private:
  struct MachineCode {
    uint64_t start = 0;
    CodePtr function;  // It is made when it is first sampled.
    int32_t index = 0;
  };

  WasmModule(const Heap& heap, uint64_t address, std::string url)
      : heap_(heap), address_(address), url_(std::move(url)) {}

  bool owns(uint64_t code) const { return code != 0 && heap_.memory().pointer(code) == address_; }
  MachineCode* known_at(uint64_t address);
  void learn(uint64_t code);
  void search_tree(uint64_t address);
  void search_new_code();

  const Heap& heap_;
  uint64_t address_;
  std::string url_;
  uint64_t bytes_field_ = 0;  // The address of the field that leads to the module's own bytes.
  uint64_t bytes_ = 0;        // What that field held.
  uint64_t tree_field_ = 0;   // The address of the root of its map from addresses to WasmCodes.
  absl::flat_hash_map<uint32_t, std::string> names_;
  absl::flat_hash_set<uint64_t> new_code_;  // The WasmCodes that search_new_code() last found.
  absl::btree_map<uint64_t, MachineCode> by_end_;
};

// Names the WebAssembly code of one process. Only the thread that handles records calls it.
class Wasm {
 public:
  explicit Wasm(const Heap& heap) : heap_(heap) {}

  // Hears of an instance that has a frame on a stack.
  void on_instance(uint64_t instance);
  // Returns the function whose code is at `address`, or null.
  CodePtr function_at(uint64_t address, uint64_t time);

 private:
  uint64_t find_field(uint64_t object, uint16_t type) const;
  void add_module_of(uint64_t instance);

  const Heap& heap_;
  std::vector<uint64_t> instances_;  // Those heard of since function_at() last needed a module.
  std::list<WasmModule> modules_;
  uint64_t checked_at_ = 0;
};

}  // namespace unspool::runtimes::v8
