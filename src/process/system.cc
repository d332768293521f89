#include "process/system.h"

#include <absl/strings/numbers.h>
#include <absl/strings/str_split.h>
#include <fcntl.h>
#include <unistd.h>

#include <filesystem>

#include "base/clock.h"
#include "base/error.h"
#include "base/file.h"
#include "elf/vdso.h"
#include "process/file_handle.h"

namespace unspool::process {
namespace {

// Through the kernel's own link to the file, which outlives its name. The mapping may have been
// replaced since it was reported. Devices are not compared, as overlayfs and btrfs report others
// than stat does; overlayfs may report another inode too, and then the link's path must match.
UniqueFd open_by_link(const std::string& link, const MapsEntry& entry) {
  std::error_code error;
  const std::string target = std::filesystem::read_symlink(link, error);
  if (error) return {};
  try {
    UniqueFd file = open_regular_file(link);
    if (identity_of(file.get()).inode == entry.inode) return file;
    if (identity_of(file.get()).device != entry.device && target == entry.path) return file;
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): there are other ways to try.
  }
  return {};
}

UniqueFd open_by_path(const MapsEntry& entry, const Root& root, Log& log) {
  try {
    UniqueFd file =
        root ? open_regular_file_in_root(root->get(), entry.path) : open_regular_file(entry.path);
    if (identity_of(file.get()).inode == entry.inode) return file;
    log.verbose("{} is no longer the file that was mapped", entry.path);
  } catch (const Error& error) {
    warn_if_out_of_descriptors(error, log);
    log.verbose("{}", error.what());
  }
  return {};
}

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

std::string read_entry(Pid pid, std::string_view entry) {
  return try_read_file(proc_path(pid, entry)).value_or("");
}

class LiveSystem final : public System {
 public:
  bool exists(Pid pid) const override { return process::exists(pid); }
  bool is_running(Pid pid) const override { return process::is_running(pid); }
  std::vector<Pid> with_descendants(std::span<const Pid> pids) const override {
    return process::with_descendants(pids);
  }
  std::string name_of(Pid tid) const override { return process::name_of(tid); }
  std::string executable_of(Pid tid) const override { return process::executable_of(tid); }
  Maps read_maps(Pid pid) const override { return process::read_maps(pid); }
  size_t read_memory(Pid tid, RuntimeAddress address, std::span<uint8_t> out) const override {
    return process::read_memory(tid, address, out);
  }

  std::optional<Credentials> credentials_of(Pid pid) const override {
    constexpr size_t kStartTime = 19;  // Among the fields after the name, in proc_pid_stat(5).
    const std::string status = read_entry(pid, "status");
    const auto stat = numbers_after(read_entry(pid, "stat"), ")");
    const auto users = numbers_after(status, "\nUid:");
    const auto ids = numbers_after(status, "\nNSpid:");
    if (users.empty() || stat.size() <= kStartTime) return std::nullopt;
    const uint64_t tick = kSecond / static_cast<uint64_t>(sysconf(_SC_CLK_TCK));
    return Credentials{static_cast<uid_t>(users.back()),
                       ids.empty() ? pid : static_cast<Pid>(ids.back()),
                       epoch_ns() - clock_ns(CLOCK_BOOTTIME) + (stat[kStartTime] * tick)};
  }

  UniqueFd open_root_of_thread(Pid tid) const override {
    return UniqueFd(open(proc_path(tid, "root").c_str(), O_PATH | O_DIRECTORY | O_CLOEXEC));
  }

  UniqueFd open_root_of_process(Pid pid) const override {
    for (const Pid tid : threads_of(pid)) {
      if (UniqueFd root = open_root_of_thread(tid)) return root;
    }
    return {};
  }

  UniqueFd open_mapped_file(Pid tid, const MapsEntry& entry) const override {
    const std::string range =
        fmt::format("map_files/{:x}-{:x}", entry.start.value, entry.end.value);
    return open_by_link(proc_path(tid, range), entry);
  }

  UniqueFd search_for_mapped_file(Pid tid, const MapsEntry& entry, const Root& root,
                                  Log& log) const override {
    UniqueFd file = open_by_path(entry, root, log);
    if (!file) file = open_by_link(proc_path(tid, "exe"), entry);
    if (!file) file = open_by_inode(entry);
    return file;
  }

  ByteSpan vdso() const override { return elf::own_vdso(); }
};

}  // namespace

const System& live_system() {
  static const LiveSystem kSystem;
  return kSystem;
}

}  // namespace unspool::process
