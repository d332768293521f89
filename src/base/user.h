#pragma once

#include <sys/types.h>

#include <optional>
#include <vector>

#include "unspool/options.h"

namespace unspool {

using User = Launch::User;

// The user who ran us through sudo, if one did.
std::optional<User> invoking_user();

// While it lives, this thread has the rights of `user` and none of root's, and what it makes
// belongs to them. It does nothing if there is no user, or within another ActAsUser.
class ActAsUser {
 public:
  explicit ActAsUser(const std::optional<User>& user);
  ActAsUser(const ActAsUser&) = delete;
  ActAsUser& operator=(const ActAsUser&) = delete;
  ~ActAsUser();

 private:
  void restore();

  gid_t own_group_ = 0;
  std::optional<std::vector<gid_t>> own_groups_;
};

// Whether an ActAsUser is in force on this thread.
bool is_acting_as_user();

}  // namespace unspool
