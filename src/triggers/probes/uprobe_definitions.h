#pragma once

#include <span>
#include <string>

#include "probes/sites/tracefs.h"
#include "triggers/probes/uprobe_method.h"

namespace unspool::triggers {

// Our own trace events in tracefs, each of which names some instructions. A definition probes
// nothing until a perf event is opened for it, but it does keep its files' mounts busy, and the
// kernel does not remove it when we exit. So a second process, the janitor, waits for our end,
// however that comes, and removes what is left.
class UprobeDefinitions {
 public:
  // Throws if tracefs has no uprobes, or we may not write to it.
  UprobeDefinitions();
  UprobeDefinitions(const UprobeDefinitions&) = delete;
  UprobeDefinitions& operator=(const UprobeDefinitions&) = delete;
  // The events' perf events must have been closed.
  ~UprobeDefinitions();

  // Returns the new event's id.
  uint32_t define(std::span<const UprobePoint> points);

  // It lives as long as this object does, and runs no code meanwhile.
  Pid janitor() const { return janitor_; }

 private:
  void remove_abandoned() const;

  probes::Tracefs tracefs_;
  UniqueFd commands_;
  std::string group_;
  unsigned events_ = 0;
  UniqueFd lifeline_;  // The janitor is sent a byte for each event, and acts when this closes.
  Pid janitor_ = 0;
};

}  // namespace unspool::triggers
