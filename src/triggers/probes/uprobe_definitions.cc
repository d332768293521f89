#include "triggers/probes/uprobe_definitions.h"

#include <absl/strings/numbers.h>
#include <absl/strings/str_split.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <random>

#include "base/clock.h"
#include "base/error.h"
#include "base/file.h"

namespace unspool::triggers {
namespace {

// A group's name is this prefix, the second in which the group was made, and a random number.
constexpr std::string_view kGroupPrefix = "unspool_";

// Returns false if the event is still in use. This function allocates nothing, so that the janitor
// can call it.
bool remove_event(int commands, std::string_view group, std::string_view event) {
  std::array<char, 256> line{};
  const char* end = fmt::format_to_n(line.data(), line.size(), "-:{}/{}\n", group, event).out;
  return write(commands, line.data(), static_cast<size_t>(end - line.data())) >= 0 ||
         errno != EBUSY;
}

// Retries events that are still in use. The kernel closes a dead process's descriptors in no useful
// order, so the lifeline may close before the perf events, each of which takes a while to close.
void remove_events(int commands, std::string_view group, unsigned count) {
  constexpr timespec kPause{.tv_nsec = 20 * kMillisecond};
  int pauses_left = 3000;
  for (unsigned number = 0; number < count; ++number) {
    std::array<char, 16> name{};
    fmt::format_to_n(name.data(), name.size() - 1, "e{}", number);
    while (!remove_event(commands, group, name.data()) && pauses_left-- > 0) {
      nanosleep(&kPause, nullptr);
    }
  }
}

// The janitor is the child of a process with threads, so it must take no lock. Its signals are
// blocked.
[[noreturn]] void run_janitor(int lifeline, int commands, std::string_view group) {
  setsid();
  prctl(PR_SET_NAME, "unspool-janitor");
  const auto [low, high] = std::minmax({lifeline, commands});
  if (low > 0) syscall(SYS_close_range, 0, low - 1, 0);
  if (high > low + 1) syscall(SYS_close_range, low + 1, high - 1, 0);
  syscall(SYS_close_range, high + 1, ~0U, 0);
  unsigned count = 0;
  for (char byte = 0; read(lifeline, &byte, 1) == 1;) ++count;
  remove_events(commands, group, count);
  _exit(0);
}

}  // namespace

UprobeDefinitions::UprobeDefinitions()
    : commands_(tracefs_.open_to_append("uprobe_events")),
      group_(
          fmt::format("{}{}_{:08x}", kGroupPrefix, epoch_ns() / kSecond, std::random_device()())) {
  remove_abandoned();
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    throw Error::from_errno("can't make a socket pair");
  }
  lifeline_.reset(ends[0]);
  const UniqueFd janitors_end(ends[1]);

  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  // The child has no exit signal, so it stays hidden from a program that embeds us and waits for
  // its own children.
  const long pid = syscall(SYS_clone, 0, nullptr, nullptr, nullptr, nullptr);
  if (pid == 0) run_janitor(janitors_end.get(), commands_.get(), group_);
  const int number = errno;
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
  if (pid < 0) throw Error::from_number(number, "can't start a process");
  janitor_ = static_cast<Pid>(pid);
}

UprobeDefinitions::~UprobeDefinitions() {
  remove_events(commands_.get(), group_, events_);
  kill(static_cast<pid_t>(janitor_), SIGKILL);
  waitpid(static_cast<pid_t>(janitor_), nullptr, static_cast<int>(__WCLONE));
}

// Removes the events of earlier runs whose janitor was killed along with its owner, as happens when
// their cgroup is killed. Live runs are safe: the kernel refuses to remove an event that is in use,
// and a young group, which may be about to use its events, is skipped.
void UprobeDefinitions::remove_abandoned() const {
  constexpr uint64_t kYouthSeconds = 10;
  for (const std::string& group : tracefs_.folders_in("events")) {
    const std::vector<std::string> parts = absl::StrSplit(group, '_');
    uint64_t made = 0;
    if (!group.starts_with(kGroupPrefix) || parts.size() != 3 ||
        !absl::SimpleAtoi(parts[1], &made) || made + kYouthSeconds > epoch_ns() / kSecond) {
      continue;
    }
    for (const std::string& event : tracefs_.folders_in("events/" + group)) {
      remove_event(commands_.get(), group, event);
    }
  }
}

uint32_t UprobeDefinitions::define(std::span<const UprobePoint> points) {
  send(lifeline_.get(), "+", 1, MSG_NOSIGNAL | MSG_DONTWAIT);
  const std::string name = fmt::format("{}/e{}", group_, events_++);
  for (const UprobePoint& point : points) {
    const elf::File& file = *point.file;
    const std::string semaphore =
        point.semaphore ? fmt::format("({:#x})", offset_in(file, *point.semaphore)) : "";
    const std::string line = fmt::format("p:{} {}:{:#x}{}\n", name, descriptor_path(file.fd()),
                                         offset_in(file, point.address), semaphore);
    if (write(commands_.get(), line.data(), line.size()) < 0) {
      throw Error::from_errno("can't probe {} at {:#x}", file.path(), point.address.value);
    }
  }
  uint32_t id = 0;
  if (!absl::SimpleAtoi(tracefs_.read(fmt::format("events/{}/id", name)).value_or(""), &id)) {
    throw Error(ErrorKind::system, "the trace event {} has gone", name);
  }
  return id;
}

}  // namespace unspool::triggers
