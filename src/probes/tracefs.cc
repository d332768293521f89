#include "probes/tracefs.h"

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
    if (UniqueFd root(fsmount(context.get(), FSMOUNT_CLOEXEC, MOUNT_ATTR_RDONLY)); root)
      return root;
  }
  const Error error = Error::from_errno("can't read the kernel's tracepoints from tracefs");
  throw error.with_remedy(error.kind() == ErrorKind::permission
                              ? "run as root, or make /sys/kernel/tracing readable"
                              : "use a kernel built with CONFIG_EVENT_TRACING");
}

}  // namespace

Tracefs::Tracefs() : root_(open_mounted()) {
  if (!root_) root_ = mount_detached();
}

std::optional<std::string> Tracefs::read(const std::string& path) const {
  return try_read_file(fmt::format("/proc/self/fd/{}/{}", root_.get(), path));
}

std::vector<std::string> Tracefs::folders_in(const std::string& path) const {
  std::vector<std::string> names;
  std::error_code error;
  for (const auto& entry : std::filesystem::directory_iterator(
           fmt::format("/proc/self/fd/{}/{}", root_.get(), path), error)) {
    if (entry.is_directory(error)) names.push_back(entry.path().filename());
  }
  std::ranges::sort(names);
  return names;
}

}  // namespace unspool::probes
