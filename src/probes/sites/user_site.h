#pragma once

#include <string>
#include <string_view>

#include "probes/sites/object.h"
#include "probes/sites/site.h"
#include "probes/types/dwarf/functions.h"

// Makes one site in user code, having checked that a probe there does no harm. Each throws Error,
// saying why not.
namespace unspool::probes {

Site entry_site(Object& object, ElfAddress function, std::string name, std::string_view symbol);

// `instance` says whose variables are in scope; without it, those of the function around `address`.
Site inner_site(Object& object, ElfAddress address, std::string name,
                const std::optional<dwarf::Instance>& instance);

}  // namespace unspool::probes
