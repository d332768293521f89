#include "base/file.h"

#include <absl/strings/numbers.h>
#include <fcntl.h>
#include <linux/openat2.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#include "base/environment.h"
#include "base/error.h"
#include "base/log.h"
#include "base/units.h"

namespace unspool {

// Opening a device can act on it and opening a FIFO can block, so look through O_PATH first.
UniqueFd reopen_if_regular(const UniqueFd& handle, const std::string& path) {
  struct stat status{};
  if (!handle || fstat(handle.get(), &status) != 0) throw Error::from_errno("can't open {}", path);
  if (!S_ISREG(status.st_mode)) throw Error(ErrorKind::bad_input, "{} is not a regular file", path);
  // O_NONBLOCK: the file's owner could otherwise stall us with a lease.
  const std::string link = descriptor_path(handle.get());
  UniqueFd file(open(link.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  if (!file) throw Error::from_errno("can't open {}", path);
  return file;
}

UniqueFd open_regular_file(const std::string& path) {
  return reopen_if_regular(UniqueFd(open(path.c_str(), O_PATH | O_CLOEXEC)), path);
}

UniqueFd open_regular_file_in_root(int root, const std::string& path) {
  open_how how{.flags = O_PATH | O_CLOEXEC, .resolve = RESOLVE_IN_ROOT | RESOLVE_NO_MAGICLINKS};
  // EAGAIN: a rename or mount somewhere raced with the lookup.
  constexpr int kAttempts = 8;
  UniqueFd handle;
  for (int attempt = 0; attempt < kAttempts; ++attempt) {
    handle.reset(static_cast<int>(syscall(SYS_openat2, root, path.c_str(), &how, sizeof how)));
    if (handle || errno != EAGAIN) break;
  }
  return reopen_if_regular(handle, path);
}

std::string read_file(const std::string& path, uint64_t limit) {
  const UniqueFd file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (!file) throw Error::from_errno("can't open {}", path);
  std::string content(4096, '\0');
  size_t size = 0;
  while (size <= limit) {
    if (size == content.size()) content.resize(std::min(2 * size, limit + 1));
    const ssize_t got = read(file.get(), content.data() + size, content.size() - size);
    if (got < 0 && errno == EINTR) continue;
    if (got < 0) throw Error::from_errno("can't read {}", path);
    if (got == 0) {
      content.resize(size);
      return content;
    }
    size += static_cast<size_t>(got);
  }
  throw Error(ErrorKind::bad_input, "{} is larger than the limit of {}", path, format_size(limit));
}

std::optional<std::string> try_read_file(const std::string& path) {
  try {
    return read_file(path, kGiB);
  } catch (const Error&) {
    return std::nullopt;
  }
}

std::optional<int64_t> try_read_number(const std::string& path) {
  int64_t number = 0;
  const std::optional<std::string> text = try_read_file(path);
  if (!text || !absl::SimpleAtoi(*text, &number)) return std::nullopt;
  return number;
}

bool read_exactly(int fd, uint64_t offset, std::span<uint8_t> out) {
  while (!out.empty()) {
    const ssize_t got = pread(fd, out.data(), out.size(), static_cast<off_t>(offset));
    if (got < 0 && errno == EINTR) continue;
    if (got <= 0) return false;
    offset += static_cast<size_t>(got);
    out = out.subspan(static_cast<size_t>(got));
  }
  return true;
}

void write_all(int fd, std::string_view data, std::string_view name_for_errors) {
  while (!data.empty()) {
    const ssize_t written = write(fd, data.data(), data.size());
    if (written < 0 && errno == EINTR) continue;
    if (written < 0) throw Error::from_errno("can't write {}", name_for_errors);
    data.remove_prefix(static_cast<size_t>(written));
  }
}

// /tmp is often kept in memory, which is what such a file is meant to spare.
UniqueFd make_temporary_file() {
  const std::string folder = first_in_environment({"TMPDIR"}, "/var/tmp");
  std::string path = folder + "/unspool-XXXXXX";
  UniqueFd file(mkostemp(path.data(), O_CLOEXEC));
  if (!file) throw Error::from_errno("can't make a temporary file in {}", folder);
  unlink(path.c_str());
  return file;
}

std::string descriptor_path(int fd) { return fmt::format("/proc/self/fd/{}", fd); }

void warn_if_out_of_descriptors(const Error& error, Log& log) {
  if (error.error_number() == EMFILE) log.warn("out of descriptors: raise 'ulimit -n'");
}

std::string_view base_name(std::string_view path) { return path.substr(path.rfind('/') + 1); }

}  // namespace unspool
