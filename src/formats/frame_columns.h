#pragma once

// What the tables say of a frame, as text and as JSON.

#include <string>

#include "formats/json_writer.h"
#include "formats/text_table.h"
#include "profile/ranking.h"

namespace unspool::formats {

// "src/scan.c:12" for a line. For a function it is the short file, which is often empty.
std::string source_of(const profile::ShownFunction& frame);
std::string source_heading(profile::Granularity granularity);

// The share of `cost` in each ThreadState. Without `has_waits` all the cells are empty, which
// leaves their columns out.
Cells state_cells(const profile::ByState& cost, bool has_waits);
Cells state_headings();

// The members "name", "kind", "object", "file" and "line"; the last three are null if unknown.
void write_frame(JsonWriter& json, const profile::ShownFunction& frame);

}  // namespace unspool::formats
