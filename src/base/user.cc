#include "base/user.h"

#include <absl/strings/numbers.h>
#include <grp.h>
#include <pwd.h>
#include <sys/fsuid.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>

namespace unspool {
namespace {

std::optional<uint32_t> id_from_environment(const char* name) {
  uint32_t id = 0;
  const char* text = secure_getenv(name);
  if (text == nullptr || !absl::SimpleAtoi(text, &id)) return std::nullopt;
  return id;
}

// The raw call changes one thread; glibc's wrapper would change them all.
void set_thread_groups(const std::vector<gid_t>& groups) {
  syscall(SYS_setgroups, groups.size(), groups.data());
}

}  // namespace

std::optional<User> invoking_user() {
  const auto uid = id_from_environment("SUDO_UID");
  const auto gid = id_from_environment("SUDO_GID");
  if (geteuid() != 0 || !uid || !gid || *uid == 0) return std::nullopt;

  User user{.uid = *uid, .gid = *gid, .groups = {*gid}};
  passwd entry{};
  passwd* found = nullptr;
  std::vector<char> storage(16384);
  getpwuid_r(user.uid, &entry, storage.data(), storage.size(), &found);
  if (found == nullptr) return user;
  user.name = entry.pw_name;
  user.home = entry.pw_dir;
  int count = 1;
  while (getgrouplist(entry.pw_name, user.gid, user.groups.data(), &count) < 0) {
    user.groups.resize(static_cast<size_t>(count));
  }
  user.groups.resize(static_cast<size_t>(count));
  return user;
}

ActAsUser::ActAsUser(const std::optional<User>& user) {
  if (!user) return;
  std::vector<gid_t> groups(static_cast<size_t>(std::max(getgroups(0, nullptr), 0)));
  if (getgroups(static_cast<int>(groups.size()), groups.data()) < 0) groups.clear();
  own_groups_ = std::move(groups);
  set_thread_groups(user->groups);
  setfsgid(user->gid);
  setfsuid(user->uid);
}

ActAsUser::~ActAsUser() {
  if (!own_groups_) return;
  setfsuid(geteuid());
  setfsgid(getegid());
  set_thread_groups(*own_groups_);
}

}  // namespace unspool
