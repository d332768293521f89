#pragma once

#include <memory>
#include <vector>

#include "triggers/waits/wait_use.h"

namespace unspool::triggers {

// Makes the trigger that runs the scheduler's programs (bpf/scheduler.h) for all their uses.
std::unique_ptr<Trigger> make_wait_trigger(std::vector<std::unique_ptr<WaitUse>> uses);

}  // namespace unspool::triggers
