#include "push/delivery/queue.h"

#include <absl/cleanup/cleanup.h>

#include <algorithm>
#include <cinttypes>
#include <cstdio>

#include "base/error.h"
#include "base/file.h"
#include "base/folders.h"
#include "base/units.h"

namespace unspool::push {

namespace fs = std::filesystem;

Queue::Queue(QueueLimits limits, Log& log) : limits_(std::move(limits)), log_(log) {
  if (limits_.spool.empty()) return;
  const ActAsUser acting(limits_.spool_owner);
  claim_ = claim_folder(limits_.spool);
  for (const std::string& name : names_in(limits_.spool)) {
    Entry entry;
    const int fields =
        std::sscanf(name.c_str(), "%" SCNu64 "-%" SCNu64 "-of-%" SCNu64 "-in-%" SCNu64,
                    &entry.serial, &entry.done.samples, &entry.samples, &entry.done.parts);
    if (fields < 3 || path_of(entry).filename() != name || entry.done.samples >= entry.samples) {
      continue;
    }
    std::error_code error;
    entry.bytes = disk_bytes(fs::file_size(path_of(entry), error));
    next_serial_ = entry.serial + 1;
    if (!error) add(entry);
  }
  make_room(limits_.memory_bytes);
}

// Progress is in the name, so that noting it is one step that a kill can't tear.
fs::path Queue::path_of(const Entry& entry) const {
  const std::string parts = entry.done.parts == 0 ? "" : fmt::format("-in-{}", entry.done.parts);
  return fs::path(limits_.spool) / fmt::format("{:012}-{}-of-{}{}.parcel", entry.serial,
                                               entry.done.samples, entry.samples, parts);
}

void Queue::push(const ParcelPtr& parcel, Memory memory) {
  const uint64_t most_in_memory =
      memory == Memory::enough
          ? limits_.memory_bytes
          : std::clamp(memory_bytes_ / 8 * 7, limits_.memory_bytes / 4, limits_.memory_bytes);
  Entry entry{next_serial_++, parcel->samples, {}, parcel->memory_bytes(), parcel};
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
  make_room(most_in_memory);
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

void Queue::make_room(uint64_t most_in_memory) {
  const auto must_go = [&](const Entry& entry) {
    return entry.parcel ? memory_bytes_ > most_in_memory : spool_bytes_ > limits_.spool_bytes;
  };
  // The newest always stays, so that a parcel larger than the limit still has its chance.
  for (size_t index = is_front_in_use_ ? 1 : 0; index + 1 < entries_.size();) {
    const auto entry = std::find_if(entries_.begin() + index, entries_.end() - 1, must_go);
    if (entry == entries_.end() - 1) break;
    index = entry - entries_.begin();
    losses_.overflow += entry->left();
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
    drop_damaged("it is not the profile that was written");
  }
  return std::nullopt;
}

void Queue::drop_damaged(std::string_view cause) {
  is_front_in_use_ = false;
  const Entry& entry = entries_.front();
  log_.warn("dropping {} samples, since {} is damaged: {}", format_count(entry.left()),
            path_of(entry).string(), cause);
  losses_.damaged += entry.left();
  remove(entries_.begin());
}

void Queue::advance(uint64_t samples) {
  is_front_in_use_ = false;
  Entry& entry = entries_.front();
  if (samples == 0) return;
  // Otherwise a power cut would have these samples sent again.
  const absl::Cleanup sync = [this] {
    if (claim_) fsync(claim_.get());
  };
  if (samples >= entry.left()) return remove(entries_.begin());
  const fs::path old_path = path_of(entry);
  entry.done = {entry.done.samples + samples, entry.done.parts + 1};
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
  for (const Entry& entry : entries_) total += entry.left();
  return total;
}

uint64_t Queue::samples_in_memory() const {
  uint64_t total = 0;
  for (const Entry& entry : entries_) total += entry.parcel ? entry.left() : 0;
  return total;
}

}  // namespace unspool::push
