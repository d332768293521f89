#pragma once

#include "base/log.h"
#include "process/mapped_file.h"

namespace unspool::runtimes {

constexpr std::string_view kMemoryIsUnreadable =
    "its process's memory can't be read; run as root, or with CAP_SYS_PTRACE";

// Says that the runtime in a file can't be read, and why.
void warn_of_native_frames(Log& log, const process::MappedFile& file, std::string_view reason);

}  // namespace unspool::runtimes
