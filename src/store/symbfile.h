#pragma once

#include <stop_token>

#include "elf/file.h"
#include "formats/byte_sink.h"
#include "symbols/symbolizer.h"

namespace unspool::store {

// Writes the functions, inlines and lines of all of `file`'s code as a symbfile, compressed with
// zstd, which is what devfiler reads. Throws if it is stopped.
void write_symbfile(const elf::FilePtr& file, symbols::Symbolizer& symbolizer,
                    const formats::ByteSink& sink, const std::stop_token& stop);

}  // namespace unspool::store
