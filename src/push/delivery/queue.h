#pragma once

#include <cstdint>
#include <deque>
#include <filesystem>
#include <optional>
#include <string>

#include "base/log.h"
#include "base/unique_fd.h"
#include "base/user.h"
#include "push/delivery/parcel.h"

namespace unspool::push {

struct QueueLimits {
  uint64_t memory_bytes = UINT64_MAX;
  std::string spool;  // A folder. With one, memory holds only what could not be written there.
  uint64_t spool_bytes = UINT64_MAX;
  std::optional<User> spool_owner;  // With whose rights the spool is used, if not our own.
};

// Whether the agent is short of memory, with nothing left to drop that could be had again.
enum class Memory : uint8_t { enough, scarce };

// The parcels that wait for one sink, oldest first. It is not safe for threads.
class Queue {
 public:
  struct Position {
    ParcelPtr parcel;
    Progress done;
  };

  struct Losses {
    uint64_t overflow = 0;  // In samples.
    uint64_t damaged = 0;
  };

  // Takes up what an earlier run left in the spool.
  Queue(QueueLimits limits, Log& log);

  // Past a limit, the oldest make room. While memory is scarce, each push also gives back some of
  // what the queue holds, down to a quarter of its limit.
  void push(const ParcelPtr& parcel, Memory memory = Memory::enough);

  // It stays in the queue, and is not dropped to make room, until advance().
  std::optional<Position> front();
  // Notes that so many more samples of the front are done with, which may be none.
  void advance(uint64_t samples);
  // Instead of advance(), if the front has turned out to be damaged.
  void drop_damaged(std::string_view cause);

  bool empty() const { return entries_.empty(); }
  bool has_spool() const { return static_cast<bool>(claim_); }
  uint64_t samples() const;
  uint64_t samples_in_memory() const;
  uint64_t bytes() const { return memory_bytes_ + spool_bytes_; }
  const Losses& losses() const { return losses_; }

 private:
  struct Entry {
    uint64_t serial = 0;
    uint64_t samples = 0;
    Progress done;
    uint64_t bytes = 0;
    ParcelPtr parcel;  // Null if it is in the spool.

    uint64_t left() const { return samples - done.samples; }
  };
  using Entries = std::deque<Entry>;

  std::filesystem::path path_of(const Entry& entry) const;
  void add(Entry entry);
  void remove(const Entries::iterator& entry);
  void make_room(uint64_t most_in_memory);

  QueueLimits limits_;
  Log& log_;
  UniqueFd claim_;
  Entries entries_;
  bool is_front_in_use_ = false;
  uint64_t memory_bytes_ = 0;
  uint64_t spool_bytes_ = 0;
  uint64_t next_serial_ = 0;
  Losses losses_;
};

}  // namespace unspool::push
