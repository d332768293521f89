#pragma once

#include <absl/container/flat_hash_map.h>

#include <condition_variable>
#include <memory>
#include <mutex>
#include <optional>

#include "symbols/object_namer.h"

namespace unspool::symbols {

// Keeps what has been read of each object, and decides what to forget when memory is short. May be
// used from any thread, each of which may hold one lease at a time.
class NamerCache {
  struct Object {
    std::mutex mutex;
    std::optional<ObjectNamer> namer;
    uint64_t uses = 0;  // Guarded by the cache's mutex.
  };

 public:
  // The sole use of one object's namer, which lasts even if the cache forgets it meanwhile.
  class Lease {
   public:
    Lease(NamerCache& cache, const elf::FilePtr& file);

    ObjectNamer* operator->() const { return &*object_->namer; }

   private:
    struct Unreserve {
      uint64_t bytes;
      void operator()(NamerCache* cache) const { cache->unreserve(bytes); }
    };

    // It comes first, so that a forgotten namer is freed before the next reader is let in.
    std::unique_ptr<NamerCache, Unreserve> reservation_;
    std::shared_ptr<Object> object_;
    std::unique_lock<std::mutex> lock_;
  };

  NamerCache(elf::DebugFiles& debug_files, Log& log) : debug_files_(debug_files), log_(log) {}

  // Reads the object's symbols if need be, which may mean waiting for room.
  Lease lease(const elf::FilePtr& file) { return {*this, file}; }
  void forget(const elf::FilePtr& file);

  // These three are as the Symbolizer's.
  void limit_memory(HasRoom has_room) { has_room_ = std::move(has_room); }
  bool is_short_of_memory() const { return has_room_ && !has_room_(0); }
  bool make_room();

 private:
  uint64_t reserve_for(const elf::FilePtr& file);
  void unreserve(uint64_t bytes);
  std::shared_ptr<Object> use(const elf::FilePtr& file);
  bool forget_until_room_for(uint64_t bytes);

  elf::DebugFiles& debug_files_;
  Log& log_;
  HasRoom has_room_;
  std::mutex mutex_;
  std::condition_variable unreserved_;
  absl::flat_hash_map<elf::FilePtr, std::shared_ptr<Object>> objects_;
  uint64_t reserved_bytes_ = 0;  // For the large objects that are being read.
};

}  // namespace unspool::symbols
