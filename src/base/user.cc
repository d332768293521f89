#include "base/user.h"

#include <absl/strings/numbers.h>
#include <grp.h>
#include <pwd.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>

#include "base/error.h"

namespace unspool {
namespace {

std::optional<uint32_t> id_from_environment(const char* name) {
  uint32_t id = 0;
  const char* text = secure_getenv(name);
  if (text == nullptr || !absl::SimpleAtoi(text, &id)) return std::nullopt;
  return id;
}

// The raw calls change one thread; glibc's wrappers would change them all.
bool set_thread_groups(const std::vector<gid_t>& groups) {
  return syscall(SYS_setgroups, groups.size(), groups.data()) == 0;
}
bool set_thread_group(gid_t gid) { return syscall(SYS_setresgid, -1, gid, -1) == 0; }
bool set_thread_user(uid_t uid) { return syscall(SYS_setresuid, -1, uid, -1) == 0; }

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

// The effective ID changes rather than the file-system ID alone, which would keep capabilities that
// reach through /proc into other processes' folders, and the right to write /proc/sys.
ActAsUser::ActAsUser(const std::optional<User>& user) {
  if (!user || is_acting_as_user()) return;
  std::vector<gid_t> groups(static_cast<size_t>(std::max(getgroups(0, nullptr), 0)));
  if (getgroups(static_cast<int>(groups.size()), groups.data()) < 0) groups.clear();
  own_groups_ = std::move(groups);
  own_group_ = getegid();
  if (set_thread_groups(user->groups) && set_thread_group(user->gid) &&
      set_thread_user(user->uid)) {
    return;
  }
  const int number = errno;
  restore();
  throw Error::from_number(number, fmt::format("can't act as user {}, who ran sudo", user->uid))
      .with_remedy("unset SUDO_UID to work as root");
}

ActAsUser::~ActAsUser() {
  if (own_groups_) restore();
}

void ActAsUser::restore() {
  set_thread_user(0);
  set_thread_group(own_group_);
  if (own_groups_) set_thread_groups(*own_groups_);
}

bool is_acting_as_user() { return getuid() == 0 && geteuid() != 0; }

}  // namespace unspool
