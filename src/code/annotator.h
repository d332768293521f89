#pragma once

#include "code/binaries.h"
#include "code/listing.h"
#include "code/source_finder.h"

namespace unspool::code {

// Makes listings, from the binaries and source files that it can find. What it can't find or trust
// becomes a note. One thread at a time may use it.
class Annotator {
 public:
  Annotator(const Options& options, Log& log)
      : binaries_(options.debug_folders, log),
        sources_(options.sources, binaries_.symbolizer().debug_files()) {}

  // It may have to wait for debuginfod.
  Listing list(const Subject& subject);

 private:
  Binaries binaries_;
  SourceFinder sources_;
};

}  // namespace unspool::code
