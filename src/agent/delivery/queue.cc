#include "agent/delivery/queue.h"

#include <algorithm>
#include <cinttypes>
#include <cstdio>

#include "agent/folders.h"
#include "base/error.h"
#include "base/file.h"
#include "base/units.h"

namespace unspool::agent {

namespace fs = std::filesystem;

Queue::Queue(QueueLimits limits, Log& log) : limits_(std::move(limits)), log_(log) {
  if (limits_.spool.empty()) return;
  const ActAsUser acting(limits_.spool_owner);
  claim_ = claim_folder(limits_.spool);
  for (const std::string& name : names_in(limits_.spool)) {
    Entry entry;
    const int fields = std::sscanf(name.c_str(), "%" SCNu64 "-%" SCNu64 "-of-%" SCNu64,
                                   &entry.serial, &entry.done, &entry.samples);
    if (fields != 3 || path_of(entry).filename() != name || entry.done >= entry.samples) continue;
    std::error_code error;
    entry.bytes = disk_bytes(fs::file_size(path_of(entry), error));
    next_serial_ = entry.serial + 1;
    if (!error) add(entry);
  }
  make_room();
}

// Progress is in the name, so that noting it is one step that a kill can't tear.
fs::path Queue::path_of(const Entry& entry) const {
  return fs::path(limits_.spool) /
         fmt::format("{:012}-{}-of-{}.parcel", entry.serial, entry.done, entry.samples);
}

void Queue::push(const ParcelPtr& parcel) {
  Entry entry{next_serial_++, parcel->samples, 0, parcel->memory_bytes(), parcel};
  if (claim_) {
    try {
      const std::string bytes = parcel->serialize();
      const ActAsUser acting(limits_.spool_owner);
      write_file(path_of(entry), bytes);
      entry.bytes = disk_bytes(bytes.size());
      entry.parcel = nullptr;
    } catch (const Error& error) {
      log_.warn("can't write to {}, so profiles wait in memory: {}", limits_.spool,
                std::generic_category().message(error.error_number()));
    }
  }
  add(std::move(entry));
  make_room();
}

void Queue::add(Entry entry) {
  (entry.parcel ? memory_bytes_ : spool_bytes_) += entry.bytes;
  entries_.push_back(std::move(entry));
}

void Queue::remove(const Entries::iterator& entry) {
  (entry->parcel ? memory_bytes_ : spool_bytes_) -= entry->bytes;
  if (!entry->parcel) {
    const ActAsUser acting(limits_.spool_owner);
    unlink(path_of(*entry).c_str());
  }
  entries_.erase(entry);
}

void Queue::make_room() {
  const auto must_go = [this](const Entry& entry) {
    return entry.parcel ? memory_bytes_ > limits_.memory_bytes : spool_bytes_ > limits_.spool_bytes;
  };
  // The newest always stays, so that a parcel larger than the limit still has its chance.
  for (size_t index = is_front_in_use_ ? 1 : 0; index + 1 < entries_.size();) {
    const auto entry = std::find_if(entries_.begin() + index, entries_.end() - 1, must_go);
    if (entry == entries_.end() - 1) break;
    index = entry - entries_.begin();
    losses_.overflow += entry->samples - entry->done;
    remove(entry);
  }
}

std::optional<Queue::Position> Queue::front() {
  while (!entries_.empty()) {
    const Entry& entry = entries_.front();
    ParcelPtr parcel = entry.parcel;
    if (!parcel) {
      const ActAsUser acting(limits_.spool_owner);
      const std::string bytes = try_read_file(path_of(entry)).value_or("");
      parcel = std::make_shared<const Parcel>(Parcel::deserialize(bytes));
    }
    if (parcel->samples == entry.samples && (parcel->loose || !parcel->pprof.empty())) {
      is_front_in_use_ = true;
      return Position{parcel, entry.done};
    }
    log_.warn("dropping {}, which is damaged", path_of(entry).string());
    losses_.damaged += entry.samples - entry.done;
    remove(entries_.begin());
  }
  return std::nullopt;
}

void Queue::advance(uint64_t samples) {
  is_front_in_use_ = false;
  Entry& entry = entries_.front();
  if (entry.done + samples >= entry.samples) return remove(entries_.begin());
  if (samples == 0) return;
  const fs::path old_path = path_of(entry);
  entry.done += samples;
  if (entry.parcel) return;
  const ActAsUser acting(limits_.spool_owner);
  if (std::rename(old_path.c_str(), path_of(entry).c_str()) == 0) return;
  // The spool has become read-only. A later run may repeat some of these, but this one won't.
  spool_bytes_ -= entry.bytes;
  memory_bytes_ += entry.bytes;
  entry.parcel =
      std::make_shared<const Parcel>(Parcel::deserialize(try_read_file(old_path).value_or("")));
}

uint64_t Queue::samples() const {
  uint64_t total = 0;
  for (const Entry& entry : entries_) total += entry.samples - entry.done;
  return total;
}

uint64_t Queue::samples_in_memory() const {
  uint64_t total = 0;
  for (const Entry& entry : entries_) total += entry.parcel ? entry.samples - entry.done : 0;
  return total;
}

}  // namespace unspool::agent
