#pragma once

#include "probes/objects.h"
#include "probes/site.h"

namespace unspool::probes {

Returns find_returns(Object& object, ElfAddress function, Objects& objects);

}  // namespace unspool::probes
