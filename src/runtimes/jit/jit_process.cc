#include "runtimes/jit/jit_process.h"

#include <fcntl.h>
#include <linux/openat2.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#include "base/clock.h"
#include "base/error.h"
#include "base/file.h"
#include "base/units.h"

namespace unspool::runtimes::jit {
namespace {

// Files' times come from a clock that lags by up to two timer ticks, and more in a stalled guest.
constexpr uint64_t kFileClockLag = 40 * kMillisecond;
constexpr uint64_t kLargestMap = kGiB;
constexpr uint64_t kLargestDump = 16 * kGiB;

void report_unopened(const Error& error, Log& log) {
  warn_if_out_of_descriptors(error, log);
  log.verbose("{}", error.what());
}

}  // namespace

JitProcess::JitProcess(process::Pid pid, const process::System& system, Log& log)
    : pid_(pid), system_(system), log_(log) {
  const std::optional<process::Credentials> credentials = system.credentials_of(pid);
  if (!credentials) return;
  user_ = credentials->user;
  map_name_ = fmt::format("perf-{}.map", credentials->own_pid);
  started_ = credentials->started_ns;

  // We hold the folder open, since a container's mounts go with its last process.
  open_how how{.flags = O_PATH | O_DIRECTORY | O_CLOEXEC,
               .resolve = RESOLVE_IN_ROOT | RESOLVE_NO_MAGICLINKS};
  temporary_folder_.reset(static_cast<int>(
      syscall(SYS_openat2, system.open_root_of_process(pid).get(), "/tmp", &how, sizeof how)));
}

void JitProcess::add_dump(const std::string& path) {
  const std::scoped_lock lock(mutex_);
  if (dump_ || map_name_.empty()) return;
  try {
    dump_ = open_regular_file_in_root(system_.open_root_of_process(pid_).get(), path);
    refreshed_ = 0;
  } catch (const Error& error) {
    report_unopened(error, log_);
  }
}

std::optional<JitProcess::FileState> JitProcess::check(const UniqueFd& file,
                                                       std::string_view name) const {
  struct stat status{};
  if (!file || fstat(file.get(), &status) != 0) return std::nullopt;
  const uint64_t changed = (static_cast<uint64_t>(status.st_mtim.tv_sec) * kSecond) +
                           static_cast<uint64_t>(status.st_mtim.tv_nsec) + kFileClockLag;
  if (changed < started_) return std::nullopt;  // An earlier process had the same id.
  // The process may have changed its user since we first saw it.
  const auto is_present_user = [&] {
    const std::optional<process::Credentials> credentials = system_.credentials_of(pid_);
    return credentials && credentials->user == status.st_uid;
  };
  if (status.st_uid != user_ && !is_present_user()) {
    log_.warn("a {} is ignored, because it does not belong to its process's user", name);
    return std::nullopt;
  }
  const auto size = static_cast<uint64_t>(status.st_size);
  if (const uint64_t limit = &file == &map_ ? kLargestMap : kLargestDump; size > limit) {
    log_.warn("a {} is ignored, because it is over the limit of {}", name, format_size(limit));
    (&file == &map_ ? mapped_ : dumped_) = {};
    return std::nullopt;
  }
  const uint64_t age = std::max(epoch_ns(), changed) - changed;
  const uint64_t now = monotonic_ns();
  return FileState{size, now - std::min(now, age)};
}

// The map is opened anew each time, as it may have been replaced. If it has been deleted, the
// descriptor that we already have still serves.
void JitProcess::open_map() const {
  if (!temporary_folder_ || faccessat(temporary_folder_.get(), map_name_.c_str(), F_OK,
                                      AT_SYMLINK_NOFOLLOW | AT_EACCESS) != 0) {
    return;
  }
  try {
    map_ = open_regular_file_in_root(temporary_folder_.get(), map_name_);
  } catch (const Error& error) {
    report_unopened(error, log_);
  }
}

void JitProcess::refresh(uint64_t time) const {
  const bool is_stale = time > refreshed_;
  if (is_stale) {
    refreshed_ = monotonic_ns();
    open_map();
    if (const auto file = check(map_, "perf map")) {
      map_reader_.read(map_.get(), file->size, file->changed, mapped_);
    }
  }
  if (!is_stale && time < dump_reader_.next_time()) return;
  if (const auto file = check(dump_, "jitdump")) {
    dump_reader_.read(dump_.get(), file->size, file->changed, time, dumped_);
  }
  if (mapped_.has_overflowed() || dumped_.has_overflowed()) {
    log_.warn("a JIT has over a million functions; the rest are left unnamed");
  }
}

std::shared_ptr<const Function> JitProcess::find(uint64_t address, uint64_t time) {
  const std::scoped_lock lock(mutex_);
  refresh(time);
  const std::shared_ptr<const Function> function = dumped_.find(address, time);
  return function ? function : mapped_.find(address, time);
}

std::vector<SourcePosition> JitProcess::functions_at(uint64_t address) const {
  const std::scoped_lock lock(mutex_);
  // Many addresses are asked for at once, and reading the files once a millisecond is enough.
  refresh(monotonic_ns() - kMillisecond);
  // With no time to go by, only an address that has had a single use can be named.
  std::shared_ptr<const Function> function = dumped_.find(address, 0);
  if (!function) function = mapped_.find(address, 0);
  return function ? function->functions_at(address) : std::vector<SourcePosition>();
}

bool JitProcess::has_unwind_rules() const {
  const std::scoped_lock lock(mutex_);
  return dump_reader_.has_unwind_rules();
}

void JitProcess::finish() {
  const std::scoped_lock lock(mutex_);
  refresh(monotonic_ns());
  for (UniqueFd* file : {&temporary_folder_, &map_, &dump_}) file->reset();
}

}  // namespace unspool::runtimes::jit
