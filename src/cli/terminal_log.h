#pragma once

#include "base/error.h"
#include "base/log.h"

namespace unspool::cli {

// Writes to standard error. Progress is shown only on a terminal.
Log::Sink terminal_sink();

void print_error(const Error& error);

// The columns of the terminal that `fd` leads to; zero if it is a file or a pipe.
size_t terminal_width(int fd);

}  // namespace unspool::cli
