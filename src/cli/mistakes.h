#pragma once

// Finds the slips that people often make on a command line, and says what to type instead. The
// parsing library would only list the words that it did not expect.

#include <span>
#include <string>

#include "base/error.h"
#include "cli/command.h"

namespace unspool::cli {

// For `arguments` whose first word is not the name of any of `commands`.
Error unknown_command(std::span<const std::string> arguments, std::span<const Syntax> commands);

// Throws if a program to run lacks the "--" before it, or an option is misspelt. The first of
// `arguments` is the command's name.
void check_arguments(std::span<const std::string> arguments, const Syntax& command);

}  // namespace unspool::cli
