#pragma once

#include <absl/container/flat_hash_map.h>

#include "elf/go_table.h"
#include "runtimes/heap.h"
#include "runtimes/memory.h"

namespace unspool::runtimes::go {

// Whether this is the function by which a program reads its heap records. If a program lacks it,
// Go's linker has turned the records off.
bool reads_heap_records(std::string_view function);
bool keeps_heap_records(const elf::GoTable& table);

// Reads the records from which runtime/pprof makes a heap profile. They are a list of "buckets"
// that only ever grows at its head, and in which only the counts change. Only the thread that
// handles records calls it.
class HeapRecords final : public Heap {
 public:
  // `file` must outlive this.
  HeapRecords(const elf::File& file, uint64_t bias, Memory memory);

  std::string_view name() const override { return "Go's own heap records"; }
  std::optional<std::vector<HeapSite>> read() override;
  std::vector<HeapStack> stacks_of(std::span<const uint64_t> ids) override;

  // Whether the program has itself set runtime.MemProfileRate to zero.
  bool is_turned_off() const { return is_turned_off_; }

 private:
  struct Bucket {
    uint64_t next = 0;
    uint64_t size = 0;
    uint64_t depth = 0;
  };

  std::optional<Bucket> bucket_at(uint64_t address) const;
  HeapStack stack_of(uint64_t id, const elf::GoTable& table) const;
  void find_list();
  uint64_t sampling_rate() const;

  const elf::File& file_;
  uint64_t bias_;
  Memory memory_;
  std::optional<ElfAddress> list_;  // The variable runtime.mbuckets.
  std::vector<ElfAddress> rates_;   // The variables that may be runtime.MemProfileRate.
  absl::flat_hash_map<uint64_t, Bucket> buckets_;
  bool is_turned_off_ = false;
};

}  // namespace unspool::runtimes::go
