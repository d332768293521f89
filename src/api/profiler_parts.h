#pragma once

#include <vector>

#include "capture/session.h"
#include "symbols/symbolizer.h"
#include "unspool/profiler.h"

namespace unspool {

struct Profiler::Parts {
  explicit Parts(const Settings& settings);

  Log log;
  symbols::Symbolizer symbolizer;
  capture::Naming naming;
  std::vector<profile::Event> events;
  capture::Session session;
  std::vector<elf::FilePtr> files;  // Those of the latest profile, by ObjectId.

 private:
  capture::Plan plan(const Settings& settings);
};

}  // namespace unspool
