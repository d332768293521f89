#pragma once

#include "base/error.h"
#include "base/log.h"

namespace unspool::cli {

// Writes to standard error. Progress is shown only on a terminal.
Log::Sink terminal_sink();

void print_error(const Error& error);

}  // namespace unspool::cli
