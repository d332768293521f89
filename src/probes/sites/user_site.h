#pragma once

#include <string>
#include <string_view>

#include "probes/sites/object.h"
#include "probes/sites/site.h"
#include "probes/types/dwarf/functions.h"

// Each of these functions makes one site in user code, after checking that a probe there does no
// harm. If the site can't be probed, they throw an Error that says why.
namespace unspool::probes {

Site entry_site(Object& object, ElfAddress function, std::string name, std::string_view symbol);

// Makes a site inside a function. `instance` is the function or inlined copy whose variables are in
// scope; by default, that is the function that contains `address`.
Site inner_site(Object& object, ElfAddress address, std::string name,
                const std::optional<dwarf::Instance>& instance);

}  // namespace unspool::probes
