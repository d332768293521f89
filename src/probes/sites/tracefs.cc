#include "probes/sites/tracefs.h"

#include <fcntl.h>
#include <sys/mount.h>

#include <algorithm>
#include <filesystem>

#include "base/error.h"
#include "base/file.h"

namespace unspool::probes {
namespace {

UniqueFd open_mounted() {
  for (const char* path : {"/sys/kernel/tracing", "/sys/kernel/debug/tracing"}) {
    UniqueFd folder(open(path, O_PATH | O_DIRECTORY | O_CLOEXEC));
    if (folder && faccessat(folder.get(), "events", R_OK, AT_EACCESS) == 0) return folder;
  }
  return {};
}

UniqueFd mount_detached() {
  const UniqueFd context(fsopen("tracefs", FSOPEN_CLOEXEC));
  if (context && fsconfig(context.get(), FSCONFIG_CMD_CREATE, nullptr, nullptr, 0) == 0) {
    if (UniqueFd root(fsmount(context.get(), FSMOUNT_CLOEXEC, 0)); root) return root;
  }
  const Error error = Error::from_errno("can't reach the kernel's trace events in tracefs");
  if (error.kind() != ErrorKind::permission) {
    throw error.with_remedy("use a kernel built with CONFIG_EVENT_TRACING");
  }
  throw error.with_remedy(geteuid() != 0
                              ? "run as root, or make /sys/kernel/tracing readable"
                              : "grant CAP_SYS_ADMIN, or mount tracefs on /sys/kernel/tracing");
}

}  // namespace

Tracefs::Tracefs() : root_(open_mounted()) {
  if (!root_) root_ = mount_detached();
}

std::optional<std::string> Tracefs::read(const std::string& path) const {
  return try_read_file(descriptor_path(root_.get()) + '/' + path);
}

UniqueFd Tracefs::open_to_append(const std::string& path) const {
  constexpr int kFlags = O_WRONLY | O_APPEND | O_CLOEXEC;
  UniqueFd file(openat(root_.get(), path.c_str(), kFlags));
  // Containers are often given a mount that is read-only.
  if (!file && errno == EROFS) file.reset(openat(mount_detached().get(), path.c_str(), kFlags));
  if (!file) throw Error::from_errno("can't write to {} in tracefs", path);
  return file;
}

std::vector<std::string> Tracefs::folders_in(const std::string& path) const {
  std::vector<std::string> names;
  std::error_code error;
  for (const auto& entry :
       std::filesystem::directory_iterator(descriptor_path(root_.get()) + '/' + path, error)) {
    if (entry.is_directory(error)) names.push_back(entry.path().filename());
  }
  std::ranges::sort(names);
  return names;
}

}  // namespace unspool::probes
