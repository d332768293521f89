#pragma once

#include <optional>
#include <span>

#include "process/address_space.h"
#include "process/maps.h"
#include "process/system.h"

// Some programs move their own code onto anonymous huge pages. It is still the file's code, and is
// recognised by being where the file's would be and having its bytes.
namespace unspool::process {

// The loadable parts of a file lie side by side, so one of these neighbours may be of the file that
// `entries[index]` came from.
std::vector<const MapsEntry*> neighbouring_files(std::span<const MapsEntry> entries, size_t index);

// The mapping that `anonymous` would be if it were of `file`, as `neighbour` is.
std::optional<Mapping> as_part_of(const MapsEntry& anonymous, const MapsEntry& neighbour,
                                  const MappedFilePtr& file);

// Whether the process has the file's bytes there. `if_gone` is the answer if we can't look.
bool holds_file_code(const System& system, Pid tid, const Mapping& mapping, bool if_gone);

}  // namespace unspool::process
