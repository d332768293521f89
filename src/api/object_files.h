#pragma once

#include <vector>

#include "elf/file.h"
#include "unspool/profiler.h"

namespace unspool {

struct ObjectFiles::State {
  std::vector<elf::FilePtr> files;  // By ObjectId.
};

}  // namespace unspool
