#include "runtimes/warnings.h"

#include "base/text.h"

namespace unspool::runtimes {

void warn_of_native_frames(Log& log, const process::MappedFile& file, std::string_view reason) {
  log.warn("only native frames are shown for {}: {}", printable(file.path), reason);
}

}  // namespace unspool::runtimes
