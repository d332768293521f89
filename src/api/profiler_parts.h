#pragma once

#include <vector>

#include "capture/session.h"
#include "naming/namer.h"
#include "unspool/profiler.h"

namespace unspool {

struct Profiler::Parts {
  explicit Parts(const Settings& settings);
  // For triggers that deliver their own events, and make no profile.
  Parts(stacks::Options options, triggers::EventPlan plan, const Messages& messages);

  Log log;
  naming::Namer namer;
  std::vector<profile::Event> events;
  capture::Session session;
  std::vector<elf::FilePtr> files;  // Those of the latest profile, by ObjectId.

 private:
  triggers::EventPlan plan(const Settings& settings);
};

}  // namespace unspool
