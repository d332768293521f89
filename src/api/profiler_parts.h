#pragma once

#include <vector>

#include "capture/namer.h"
#include "capture/session.h"
#include "unspool/profiler.h"

namespace unspool {

struct Profiler::Parts {
  explicit Parts(const Settings& settings);
  // For triggers that deliver their own events, and make no profile.
  Parts(capture::Options options, capture::Plan plan, const Messages& messages);

  Log log;
  capture::Namer namer;
  std::vector<profile::Event> events;
  capture::Session session;
  std::vector<elf::FilePtr> files;  // Those of the latest profile, by ObjectId.

 private:
  capture::Plan plan(const Settings& settings);
};

}  // namespace unspool
