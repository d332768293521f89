#pragma once

#include <span>
#include <string>

#include "cli/command.h"

// The man page and shell completions, made from the same data as --help so that they can't differ.
namespace unspool::cli {

std::string man_page(std::span<const Syntax> commands);

std::string bash_completions(std::span<const Syntax> commands);
std::string zsh_completions(std::span<const Syntax> commands);
std::string fish_completions(std::span<const Syntax> commands);

}  // namespace unspool::cli
