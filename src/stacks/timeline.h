#pragma once

#include <cstdint>
#include <vector>

#include "base/byte_reader.h"

namespace unspool::stacks {

class Timeline;

// Owns a set of rings, and handles their records. The collection thread calls it.
class RecordSource {
 public:
  virtual ~RecordSource() = default;

  // Returns descriptors that become readable when the rings want attention.
  virtual std::vector<int> fds() const = 0;
  // Moves all that the rings now hold to `timeline`.
  virtual void read(Timeline& timeline) = 0;
  // `record` is aligned for any of the ABI's types.
  virtual void handle(ByteSpan record) = 0;
};

// Merges the records of all rings into order of time. Records with equal times keep their order.
// The collection thread calls it.
class Timeline {
 public:
  // A record that wraps around its ring comes in two parts.
  void add(uint64_t time, RecordSource& source, ByteSpan record, ByteSpan rest = {});

  // Hands each record up to `time` back to its source, and keeps the later ones.
  void dispatch_until(uint64_t time);

  bool empty() const { return entries_.empty(); }

 private:
  struct Entry {
    uint64_t time;
    size_t position;  // The record's offset in `bytes_`, which also gives the order of arrival.
    size_t size;
    RecordSource* source;
  };

  std::vector<Entry> entries_;
  Bytes bytes_;
};

}  // namespace unspool::stacks
