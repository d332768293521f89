#include "runtimes/jit/jit_process.h"

#include <absl/strings/numbers.h>
#include <absl/strings/str_split.h>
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

// The numbers on the rest of the line that holds the last `label`; other words count as zero.
std::vector<uint64_t> numbers_after(const std::string& text, std::string_view label) {
  const size_t found = text.rfind(label);
  if (found == std::string::npos) return {};
  const size_t start = found + label.size();
  const std::string line = text.substr(start, text.find('\n', start) - start);
  std::vector<uint64_t> numbers;
  for (const auto word : absl::StrSplit(line, absl::ByAnyChar(" \t"), absl::SkipEmpty())) {
    if (!absl::SimpleAtoi(word, &numbers.emplace_back())) numbers.back() = 0;
  }
  return numbers;
}

UniqueFd open_root(process::Pid pid) {
  for (const process::Pid tid : process::threads_of(pid)) {
    UniqueFd root(open(process::proc_path(tid, "root").c_str(), O_PATH | O_DIRECTORY | O_CLOEXEC));
    if (root) return root;
  }
  return {};
}

void report_unopened(const Error& error, Log& log) {
  warn_if_out_of_descriptors(error, log);
  log.verbose("{}", error.what());
}

}  // namespace

JitProcess::JitProcess(process::Pid pid, Log& log) : pid_(pid), log_(log) {
  constexpr size_t kStartTime = 19;  // Of the fields after the name, in proc_pid_stat(5).
  const std::string status = try_read_file(process::proc_path(pid, "status")).value_or("");
  const auto stat = numbers_after(try_read_file(process::proc_path(pid, "stat")).value_or(""), ")");
  const auto users = numbers_after(status, "\nUid:");
  const auto ids = numbers_after(status, "\nNSpid:");
  if (users.empty() || stat.size() <= kStartTime) return;
  user_ = static_cast<uid_t>(users.back());  // The one that its files belong to.
  map_name_ = fmt::format("perf-{}.map", ids.empty() ? pid : ids.back());
  const uint64_t tick = kSecond / static_cast<uint64_t>(sysconf(_SC_CLK_TCK));
  started_ = epoch_ns() - clock_ns(CLOCK_BOOTTIME) + (stat[kStartTime] * tick);
  // The folder itself, since a container's mounts go with its last process.
  open_how how{.flags = O_PATH | O_DIRECTORY | O_CLOEXEC,
               .resolve = RESOLVE_IN_ROOT | RESOLVE_NO_MAGICLINKS};
  temporary_folder_.reset(
      static_cast<int>(syscall(SYS_openat2, open_root(pid).get(), "/tmp", &how, sizeof how)));
}

void JitProcess::add_dump(const std::string& path) {
  if (dump_ || map_name_.empty()) return;
  try {
    dump_ = open_regular_file_in_root(open_root(pid_).get(), path);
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
  const auto users =
      status.st_uid == user_
          ? std::vector<uint64_t>{user_}
          : numbers_after(try_read_file(process::proc_path(pid_, "status")).value_or(""), "\nUid:");
  if (users.empty() || users.back() != status.st_uid) {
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

// Anew each time, as it may have been replaced; if it has been deleted, the old one serves.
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

const Function* JitProcess::find(uint64_t address, uint64_t time) {
  refresh(time);
  const Function* function = dumped_.find(address, time);
  return function != nullptr ? function : mapped_.find(address, time);
}

std::optional<SourcePosition> JitProcess::place_of(uint64_t address) const {
  // Many addresses are asked for at once.
  refresh(monotonic_ns() - kMillisecond);
  // With no time to go by, only an address that has had a single use can be named.
  const Function* function = dumped_.find(address, 0);
  if (function == nullptr) function = mapped_.find(address, 0);
  return function != nullptr ? function->place_of(address) : std::nullopt;
}

void JitProcess::finish() {
  refresh(monotonic_ns());
  for (UniqueFd* file : {&temporary_folder_, &map_, &dump_}) file->reset();
}

}  // namespace unspool::runtimes::jit
