#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "unspool/profile.h"

namespace unspool::profile {

// Tells the code that a user wrote from what came with the machine or the language: the kernel,
// system libraries, standard libraries and interpreters. docs/commands/report.md lists the rules.
class SystemCode {
 public:
  explicit SystemCode(const Profile& profile);

  // Whether `location.lines[line]` is system code, or the location itself if it has no lines.
  bool holds(const Location& location, size_t line);

 private:
  const Profile& profile_;
  // Each is judged when it is first asked about.
  std::vector<std::optional<bool>> objects_;
  std::vector<std::optional<bool>> functions_;
};

}  // namespace unspool::profile
