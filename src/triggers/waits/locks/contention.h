#pragma once

#include <memory>

#include "triggers/waits/wait_use.h"

namespace unspool::triggers {

// Makes the use that records how long threads waited for locks, under the stacks that released
// them. Each stack's innermost frame names the lock.
std::unique_ptr<WaitUse> make_contention(profile::EventId event);

}  // namespace unspool::triggers
