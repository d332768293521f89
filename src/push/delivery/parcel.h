#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "elf/file.h"
#include "unspool/profile.h"

namespace unspool::push {

// One interval's profile as it waits to be sent, the same for every sink. Each protocol's own
// encoding is made from it late, so that a request can still be split.
struct Parcel {
  struct Contents {
    profile::Profile profile;  // Samples are by event and process, in the same order every time.
    std::vector<std::string> file_hashes;  // By ObjectId.
  };

  uint64_t id = 0;  // Random.
  uint64_t start_epoch_ns = 0;
  uint64_t samples = 0;
  std::string pprof;
  std::map<std::string, std::string> file_hashes;  // pprof has no place for them.
  std::shared_ptr<const Contents> loose;           // Instead of those two.

  // `files` are by ObjectId, and only for their hashes.
  static Parcel pack(const profile::Profile& profile, std::span<const elf::FilePtr> files);
  // For one that need not wait: packing and unpacking are a fifth of the agent's work.
  static Parcel leave_loose(const profile::Profile& profile, std::span<const elf::FilePtr> files);

  // Throws if it is damaged.
  std::shared_ptr<const Contents> unpack() const;
  // Roughly.
  uint64_t memory_bytes() const;

  // For the spool, which takes only packed ones. Damage gives an empty parcel, or shows in
  // unpack().
  std::string serialize() const;
  static Parcel deserialize(std::string_view bytes);
};

// How far a sink has come with a parcel.
struct Progress {
  uint64_t samples = 0;  // So many, from the first, are done with.
  uint64_t parts = 0;    // In so many requests.
};

using ParcelPtr = std::shared_ptr<const Parcel>;

}  // namespace unspool::push
