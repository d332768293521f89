#pragma once

#include <string>

#include "probes/plans/value_text.h"

namespace unspool::probes {

// Appends what the column's value stands for: the names of its flags, say, or a descriptor's path.
// Returns false, having appended nothing, if the value has no such meaning or that can't be told.
bool append_decoded(std::string& out, const Column& column, const Fetched& fetched,
                    Notation notation);

// Appends the column as text is best read: decoded if it can be, and otherwise by its type.
void append_for_people(std::string& out, const Column& column, const Fetched& fetched);

}  // namespace unspool::probes
