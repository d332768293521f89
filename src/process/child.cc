#include "process/child.h"

#include <absl/strings/str_split.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include <array>
#include <csignal>
#include <cstdlib>

#include "base/clock.h"
#include "base/environment.h"
#include "base/error.h"

namespace unspool::process {
namespace {

constexpr int kCouldNotRun = 127;

// Zero if it can be run.
int reason_not_to_run(const std::string& path) {
  struct stat status{};
  if (stat(path.c_str(), &status) != 0) return errno;
  if (!S_ISREG(status.st_mode)) return S_ISDIR(status.st_mode) ? EISDIR : EACCES;
  return access(path.c_str(), X_OK) == 0 ? 0 : errno;
}

Environment environment_for(const Launch& launch) {
  std::vector<std::string> added = launch.environment;
  if (launch.user && !launch.user->name.empty()) {
    added.insert(added.end(), {"HOME=" + launch.user->home, "USER=" + launch.user->name,
                               "LOGNAME=" + launch.user->name});
  }
  Environment environment = own_environment();
  for (const std::string& entry : added) {
    const std::string prefix = entry.substr(0, entry.find('=') + 1);
    std::erase_if(environment, [&](const std::string& old) { return old.starts_with(prefix); });
    environment.push_back(entry);
  }
  return environment;
}

std::vector<char*> pointers_to(std::vector<std::string>& strings) {
  std::vector<char*> pointers;
  pointers.reserve(strings.size() + 1);
  for (std::string& text : strings) pointers.push_back(text.data());
  pointers.push_back(nullptr);
  return pointers;
}

// Runs between fork and exec, so it makes system calls only.
bool prepare(const Launch& launch) {
  sigset_t none;
  sigemptyset(&none);
  pthread_sigmask(SIG_SETMASK, &none, nullptr);
  if (launch.open_files) setrlimit(RLIMIT_NOFILE, &*launch.open_files);
  if (launch.output >= 0) {
    dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
    dup2(launch.output, STDOUT_FILENO);
    dup2(launch.output, STDERR_FILENO);
  }
  if (launch.output_to_stderr) dup2(STDERR_FILENO, STDOUT_FILENO);
  if (!launch.user) return true;
  const User& user = *launch.user;
  return syscall(SYS_setgroups, user.groups.size(), user.groups.data()) == 0 &&
         syscall(SYS_setresgid, user.gid, user.gid, user.gid) == 0 &&
         syscall(SYS_setresuid, user.uid, user.uid, user.uid) == 0;
}

}  // namespace

std::string find_executable(const std::string& name) {
  if (name.find('/') != std::string::npos) {
    if (const int reason = reason_not_to_run(name)) {
      throw Error::from_number(reason, fmt::format("can't run {}", name));
    }
    return name;
  }
  const char* folders = std::getenv("PATH");  // NOLINT(concurrency-mt-unsafe): we never set it.
  for (const auto folder : absl::StrSplit(folders != nullptr ? folders : "/usr/bin:/bin", ':')) {
    std::string path = fmt::format("{}/{}", folder.empty() ? "." : std::string(folder), name);
    if (reason_not_to_run(path) == 0) return path;
  }
  throw Error(ErrorKind::not_found, "can't run {}: it is not in PATH", name)
      .with_remedy(fmt::format("give its path, such as ./{}", name));
}

Child::Child(const Launch& launch) : executable_(find_executable(launch.command.at(0))) {
  std::vector<std::string> arguments = launch.command;
  Environment environment = environment_for(launch);
  const std::vector<char*> argv = pointers_to(arguments);
  const std::vector<char*> envp = pointers_to(environment);

  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    throw Error::from_errno("can't start {}", executable_);
  }
  channel_.reset(ends[0]);
  const UniqueFd theirs(ends[1]);
  const pid_t pid = fork();
  if (pid < 0) throw Error::from_errno("can't start {}", executable_);
  if (pid == 0) {
    channel_.reset();
    char go = 0;
    if (read(theirs.get(), &go, 1) != 1) _exit(kCouldNotRun);
    if (prepare(launch)) execvpe(executable_.c_str(), argv.data(), envp.data());
    const int reason = errno;
    ::send(theirs.get(), &reason, sizeof reason, MSG_NOSIGNAL);
    _exit(kCouldNotRun);
  }
  pid_ = static_cast<Pid>(pid);
  pidfd_ = open_pidfd(pid_);
  if (!pidfd_) throw Error::from_errno("can't watch {}", executable_);
}

Child::~Child() {
  const bool was_released = !channel_;
  channel_.reset();
  wait(was_released ? 0 : kSecond);
}

void Child::release() {
  const UniqueFd channel = std::move(channel_);
  int reason = 0;
  ::send(channel.get(), "", 1, MSG_NOSIGNAL);
  if (TEMP_FAILURE_RETRY(read(channel.get(), &reason, sizeof reason)) == sizeof reason) {
    wait(kSecond);
    throw Error::from_number(reason, fmt::format("can't run {}", executable_));
  }
}

void Child::send(int signal) const {
  syscall(SYS_pidfd_send_signal, pidfd_.get(), signal, nullptr, 0);
}

std::optional<int> Child::wait(uint64_t timeout_ns) {
  pollfd exited{pidfd_.get(), POLLIN, 0};
  int status = 0;
  if (!status_ && poll(&exited, 1, static_cast<int>(timeout_ns / kMillisecond)) > 0 &&
      waitpid(static_cast<pid_t>(pid_), &status, 0) > 0) {
    status_ = WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
  }
  return status_;
}

}  // namespace unspool::process
