#pragma once

#include <string>
#include <utility>
#include <vector>

namespace unspool::code {

struct SourceOptions {
  // A path that starts with the first folder of a pair is looked for under the second.
  std::vector<std::pair<std::string, std::string>> map;
  // Each of these is searched for ever shorter endings of a path.
  std::vector<std::string> folders;
};

// For all that needs a profile's binaries or their source.
struct Options {
  std::vector<std::string> debug_folders;
  SourceOptions sources;
  bool embeds_source = false;  // A page that is a file holds the code of the hottest functions.
  // The name, path or build ID of the program that a compiler's profile is for; by default the
  // busiest.
  std::string program;
};

}  // namespace unspool::code
