#pragma once

#include <sys/types.h>

#include <optional>
#include <vector>

#include "unspool/options.h"

namespace unspool {

using User = Launch::User;

// The user who ran us through sudo, if one did.
std::optional<User> invoking_user();

// While it lives, this thread reaches files as `user`: with their rights, and making them the
// owner.
class ActAsUser {
 public:
  explicit ActAsUser(const std::optional<User>& user);
  ActAsUser(const ActAsUser&) = delete;
  ActAsUser& operator=(const ActAsUser&) = delete;
  ~ActAsUser();

 private:
  std::optional<std::vector<gid_t>> own_groups_;
};

}  // namespace unspool
