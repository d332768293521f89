#pragma once

#include "capture/session.h"
#include "unspool/capture.h"

namespace unspool {

// What Capture needs of a Profiler's or a Tracer's own state. The caller's thread uses it.
class Capture::State {
 public:
  virtual ~State() = default;
  virtual capture::Session& session() = 0;
  // Is called just before the session starts.
  virtual void on_start() {}
};

}  // namespace unspool
