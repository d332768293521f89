#pragma once

#include <span>
#include <string>

#include "probes/sites/tracefs.h"
#include "triggers/probes/uprobe_method.h"

namespace unspool::triggers {

// Owns the trace events that we define in tracefs, each of which names some instructions. A
// definition probes nothing until a perf event is opened for it, but it does keep its files' mounts
// busy, and the kernel does not remove it when we exit. So a second process, the janitor, waits for
// this process to end, however that happens, and removes the definitions that are left.
//
// The caller's thread constructs it and defines the first events. The collection thread defines any
// later ones, under the collector's lock.
class UprobeDefinitions {
 public:
  // Throws if tracefs has no uprobes, or we may not write to it.
  UprobeDefinitions();
  UprobeDefinitions(const UprobeDefinitions&) = delete;
  UprobeDefinitions& operator=(const UprobeDefinitions&) = delete;
  // Every perf event that was opened for these trace events must be closed first.
  ~UprobeDefinitions();

  // Defines one trace event for all of `points`, and returns its id.
  uint32_t define(std::span<const UprobePoint> points);

  // The janitor lives as long as this object does, and sleeps in a system call meanwhile.
  Pid janitor() const { return janitor_; }

 private:
  void remove_abandoned() const;

  probes::Tracefs tracefs_;
  UniqueFd commands_;
  std::string group_;
  unsigned events_ = 0;
  // A socket to the janitor, which is sent a byte for each event and cleans up when the socket
  // closes.
  UniqueFd lifeline_;
  Pid janitor_ = 0;
};

}  // namespace unspool::triggers
