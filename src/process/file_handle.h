#pragma once

#include "base/unique_fd.h"
#include "process/maps.h"

namespace unspool::process {

// Opens a mapped file by its inode, for when its process has gone and taken its mount namespace
// along. Gives nothing unless the file still exists, on an ext4, XFS or F2FS file system that we
// have mounted too, and we have CAP_DAC_READ_SEARCH.
UniqueFd open_by_inode(const MapsEntry& entry);

}  // namespace unspool::process
