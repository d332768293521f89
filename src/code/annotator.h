#pragma once

#include "code/binaries.h"
#include "code/listing.h"
#include "code/options.h"

namespace unspool::code {

// Makes listings, from the binaries and source files that it can find. What it can't find or trust
// becomes a note. One thread at a time may use it.
class Annotator {
 public:
  Annotator(const Options& options, Log& log)
      : sources_(options.sources), binaries_(options.debug_folders, log) {}

  // It may have to wait for debuginfod.
  Listing list(const Subject& subject);

 private:
  SourceOptions sources_;
  Binaries binaries_;
};

}  // namespace unspool::code
