#pragma once

#include <string>

#include "base/log.h"
#include "elf/file.h"
#include "unspool/options.h"

namespace unspool::triggers {

// Writes the sampler (preload/) to a file that outlasts us, since the command's descendants go on
// loading it. `interval` is zero if the sampler is to choose its own. Returns null, with a notice,
// if there is nowhere to put it.
elf::FilePtr install_sampler(const Options& options, uint32_t interval, Log& log);

// Has the command load the sampler ahead of every other library.
void preload(const elf::File& sampler, Launch& launch);

}  // namespace unspool::triggers
