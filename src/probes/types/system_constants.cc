#include "probes/types/system_constants.h"

#include <fcntl.h>
#include <linux/futex.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sched.h>
#include <sys/epoll.h>
#include <sys/file.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdio>
#include <ctime>

#include "probes/types/registers.h"

namespace unspool::probes {
namespace {

// The C library defines O_LARGEFILE as zero, but the kernel has a bit for it.
constexpr uint64_t kLargeFile = kHostArchitecture == Architecture::x86_64 ? 0100000 : 0400000;

// A FLAG is some bits that are all set, a FIELD is one value of the bits in a mask, and a CHOICE is
// one value of the whole number. Of two that share a bit, the first is shown.
// NOLINTBEGIN(cppcoreguidelines-macro-usage): only a macro can spell a constant's name.
// clang-format off
#define FLAG(name) NamedBits{#name, static_cast<uint32_t>(name), static_cast<uint32_t>(name)}
#define FIELD(name, mask) NamedBits{#name, name, mask}
#define CHOICE(name) NamedBits{#name, name, UINT32_MAX}

constexpr std::array kOpenFlags{
    FIELD(O_RDONLY, O_ACCMODE), FIELD(O_WRONLY, O_ACCMODE), FIELD(O_RDWR, O_ACCMODE), FLAG(O_CREAT),
    FLAG(O_EXCL), FLAG(O_NOCTTY), FLAG(O_TRUNC), FLAG(O_APPEND), FLAG(O_NONBLOCK), FLAG(O_SYNC),
    FLAG(O_DSYNC), FLAG(O_ASYNC), FLAG(O_DIRECT), FLAG(O_TMPFILE), FLAG(O_DIRECTORY),
    FLAG(O_NOFOLLOW), FLAG(O_NOATIME), FLAG(O_CLOEXEC), FLAG(O_PATH),
    NamedBits{"O_LARGEFILE", kLargeFile, kLargeFile}};
constexpr std::array kDescriptorFlags{
    FLAG(O_NONBLOCK), FLAG(O_DIRECT), FLAG(O_CLOEXEC)};
constexpr std::array kAtFlags{
    FLAG(AT_SYMLINK_NOFOLLOW), FLAG(AT_SYMLINK_FOLLOW), FLAG(AT_NO_AUTOMOUNT), FLAG(AT_EMPTY_PATH),
    FLAG(AT_STATX_FORCE_SYNC), FLAG(AT_STATX_DONT_SYNC)};
constexpr std::array kAccessAtFlags{
    FLAG(AT_SYMLINK_NOFOLLOW), FLAG(AT_EACCESS), FLAG(AT_EMPTY_PATH)};
constexpr std::array kUnlinkFlags{
    FLAG(AT_REMOVEDIR)};
constexpr std::array kRenameFlags{
    FLAG(RENAME_NOREPLACE), FLAG(RENAME_EXCHANGE), FLAG(RENAME_WHITEOUT)};
constexpr std::array kAccessModes{
    CHOICE(F_OK), FLAG(R_OK), FLAG(W_OK), FLAG(X_OK)};
constexpr std::array kSeekOrigins{
    CHOICE(SEEK_SET), CHOICE(SEEK_CUR), CHOICE(SEEK_END), CHOICE(SEEK_DATA), CHOICE(SEEK_HOLE)};
constexpr std::array kFcntlCommands{
    CHOICE(F_DUPFD), CHOICE(F_GETFD), CHOICE(F_SETFD), CHOICE(F_GETFL), CHOICE(F_SETFL),
    CHOICE(F_GETLK), CHOICE(F_SETLK), CHOICE(F_SETLKW), CHOICE(F_SETOWN), CHOICE(F_GETOWN),
    CHOICE(F_OFD_GETLK), CHOICE(F_OFD_SETLK), CHOICE(F_OFD_SETLKW), CHOICE(F_SETLEASE),
    CHOICE(F_GETLEASE), CHOICE(F_DUPFD_CLOEXEC), CHOICE(F_SETPIPE_SZ), CHOICE(F_GETPIPE_SZ),
    CHOICE(F_ADD_SEALS), CHOICE(F_GET_SEALS)};
constexpr std::array kIoctlCommands{
    CHOICE(TCGETS), CHOICE(TCSETS), CHOICE(TCSETSW), CHOICE(TCSETSF), CHOICE(TIOCSCTTY),
    CHOICE(TIOCGPGRP), CHOICE(TIOCSPGRP), CHOICE(TIOCGWINSZ), CHOICE(TIOCSWINSZ), CHOICE(FIONREAD),
    CHOICE(FIONBIO), CHOICE(FIONCLEX), CHOICE(FIOCLEX), CHOICE(FIOASYNC)};
constexpr std::array kLockOperations{
    FLAG(LOCK_SH), FLAG(LOCK_EX), FLAG(LOCK_NB), FLAG(LOCK_UN)};
constexpr std::array kProtections{
    CHOICE(PROT_NONE), FLAG(PROT_READ), FLAG(PROT_WRITE), FLAG(PROT_EXEC), FLAG(PROT_GROWSDOWN),
    FLAG(PROT_GROWSUP)};
constexpr std::array kMapFlags{
    FIELD(MAP_SHARED, MAP_TYPE), FIELD(MAP_PRIVATE, MAP_TYPE), FIELD(MAP_SHARED_VALIDATE, MAP_TYPE),
    FLAG(MAP_FIXED), FLAG(MAP_ANONYMOUS), FLAG(MAP_NORESERVE), FLAG(MAP_POPULATE),
    FLAG(MAP_NONBLOCK), FLAG(MAP_GROWSDOWN), FLAG(MAP_DENYWRITE), FLAG(MAP_EXECUTABLE),
    FLAG(MAP_LOCKED), FLAG(MAP_STACK), FLAG(MAP_HUGETLB), FLAG(MAP_SYNC),
    FLAG(MAP_FIXED_NOREPLACE)};
constexpr std::array kRemapFlags{
    FLAG(MREMAP_MAYMOVE), FLAG(MREMAP_FIXED)};
constexpr std::array kMemoryAdvice{
    CHOICE(MADV_NORMAL), CHOICE(MADV_RANDOM), CHOICE(MADV_SEQUENTIAL), CHOICE(MADV_WILLNEED),
    CHOICE(MADV_DONTNEED), CHOICE(MADV_FREE), CHOICE(MADV_REMOVE), CHOICE(MADV_DONTFORK),
    CHOICE(MADV_DOFORK), CHOICE(MADV_MERGEABLE), CHOICE(MADV_UNMERGEABLE), CHOICE(MADV_HUGEPAGE),
    CHOICE(MADV_NOHUGEPAGE), CHOICE(MADV_DONTDUMP), CHOICE(MADV_DODUMP), CHOICE(MADV_WIPEONFORK),
    CHOICE(MADV_KEEPONFORK)};
constexpr std::array kAddressFamilies{
    CHOICE(AF_UNSPEC), CHOICE(AF_UNIX), CHOICE(AF_INET), CHOICE(AF_INET6), CHOICE(AF_NETLINK),
    CHOICE(AF_PACKET), CHOICE(AF_BLUETOOTH), CHOICE(AF_ALG), CHOICE(AF_VSOCK), CHOICE(AF_XDP)};
constexpr std::array kSocketTypes{
    FIELD(SOCK_STREAM, 0xf), FIELD(SOCK_DGRAM, 0xf), FIELD(SOCK_RAW, 0xf),
    FIELD(SOCK_SEQPACKET, 0xf), FLAG(SOCK_CLOEXEC), FLAG(SOCK_NONBLOCK)};
constexpr std::array kSocketLevels{
    CHOICE(SOL_IP), CHOICE(SOL_SOCKET), CHOICE(SOL_TCP), CHOICE(SOL_IPV6)};
constexpr std::array kShutdownWays{
    CHOICE(SHUT_RD), CHOICE(SHUT_WR), CHOICE(SHUT_RDWR)};
constexpr std::array kMessageFlags{
    FLAG(MSG_OOB), FLAG(MSG_PEEK), FLAG(MSG_DONTROUTE), FLAG(MSG_TRUNC), FLAG(MSG_DONTWAIT),
    FLAG(MSG_EOR), FLAG(MSG_WAITALL), FLAG(MSG_CONFIRM), FLAG(MSG_ERRQUEUE), FLAG(MSG_NOSIGNAL),
    FLAG(MSG_MORE), FLAG(MSG_WAITFORONE), FLAG(MSG_ZEROCOPY), FLAG(MSG_FASTOPEN),
    FLAG(MSG_CMSG_CLOEXEC)};
constexpr std::array kEpollOperations{
    CHOICE(EPOLL_CTL_ADD), CHOICE(EPOLL_CTL_DEL), CHOICE(EPOLL_CTL_MOD)};
constexpr std::array kSignals{
    CHOICE(SIGHUP), CHOICE(SIGINT), CHOICE(SIGQUIT), CHOICE(SIGILL), CHOICE(SIGTRAP),
    CHOICE(SIGABRT), CHOICE(SIGBUS), CHOICE(SIGFPE), CHOICE(SIGKILL), CHOICE(SIGUSR1),
    CHOICE(SIGSEGV), CHOICE(SIGUSR2), CHOICE(SIGPIPE), CHOICE(SIGALRM), CHOICE(SIGTERM),
    CHOICE(SIGSTKFLT), CHOICE(SIGCHLD), CHOICE(SIGCONT), CHOICE(SIGSTOP), CHOICE(SIGTSTP),
    CHOICE(SIGTTIN), CHOICE(SIGTTOU), CHOICE(SIGURG), CHOICE(SIGXCPU), CHOICE(SIGXFSZ),
    CHOICE(SIGVTALRM), CHOICE(SIGPROF), CHOICE(SIGWINCH), CHOICE(SIGIO), CHOICE(SIGPWR),
    CHOICE(SIGSYS)};
constexpr std::array kSignalMaskChanges{
    CHOICE(SIG_BLOCK), CHOICE(SIG_UNBLOCK), CHOICE(SIG_SETMASK)};
constexpr std::array kCloneFlags{
    FLAG(CLONE_VM), FLAG(CLONE_FS), FLAG(CLONE_FILES), FLAG(CLONE_SIGHAND), FLAG(CLONE_PIDFD),
    FLAG(CLONE_PTRACE), FLAG(CLONE_VFORK), FLAG(CLONE_PARENT), FLAG(CLONE_THREAD),
    FLAG(CLONE_NEWNS), FLAG(CLONE_SYSVSEM), FLAG(CLONE_SETTLS), FLAG(CLONE_PARENT_SETTID),
    FLAG(CLONE_CHILD_CLEARTID), FLAG(CLONE_UNTRACED), FLAG(CLONE_CHILD_SETTID),
    FLAG(CLONE_NEWCGROUP), FLAG(CLONE_NEWUTS), FLAG(CLONE_NEWIPC), FLAG(CLONE_NEWUSER),
    FLAG(CLONE_NEWPID), FLAG(CLONE_NEWNET), FLAG(CLONE_IO), FIELD(SIGCHLD, CSIGNAL)};
constexpr std::array kWaitOptions{
    FLAG(WNOHANG), FLAG(WUNTRACED), FLAG(WEXITED), FLAG(WCONTINUED), FLAG(WNOWAIT), FLAG(__WALL),
    FLAG(__WCLONE)};
constexpr std::array kFutexOperations{
    FIELD(FUTEX_WAIT, 0x7f), FIELD(FUTEX_WAKE, 0x7f), FIELD(FUTEX_REQUEUE, 0x7f),
    FIELD(FUTEX_CMP_REQUEUE, 0x7f), FIELD(FUTEX_WAKE_OP, 0x7f), FIELD(FUTEX_LOCK_PI, 0x7f),
    FIELD(FUTEX_UNLOCK_PI, 0x7f), FIELD(FUTEX_TRYLOCK_PI, 0x7f), FIELD(FUTEX_WAIT_BITSET, 0x7f),
    FIELD(FUTEX_WAKE_BITSET, 0x7f), FLAG(FUTEX_PRIVATE_FLAG), FLAG(FUTEX_CLOCK_REALTIME)};
constexpr std::array kClocks{
    CHOICE(CLOCK_REALTIME), CHOICE(CLOCK_MONOTONIC), CHOICE(CLOCK_PROCESS_CPUTIME_ID),
    CHOICE(CLOCK_THREAD_CPUTIME_ID), CHOICE(CLOCK_MONOTONIC_RAW), CHOICE(CLOCK_REALTIME_COARSE),
    CHOICE(CLOCK_MONOTONIC_COARSE), CHOICE(CLOCK_BOOTTIME), CHOICE(CLOCK_TAI)};
constexpr std::array kResources{
    CHOICE(RLIMIT_CPU), CHOICE(RLIMIT_FSIZE), CHOICE(RLIMIT_DATA), CHOICE(RLIMIT_STACK),
    CHOICE(RLIMIT_CORE), CHOICE(RLIMIT_RSS), CHOICE(RLIMIT_NPROC), CHOICE(RLIMIT_NOFILE),
    CHOICE(RLIMIT_MEMLOCK), CHOICE(RLIMIT_AS), CHOICE(RLIMIT_LOCKS), CHOICE(RLIMIT_SIGPENDING),
    CHOICE(RLIMIT_MSGQUEUE), CHOICE(RLIMIT_NICE), CHOICE(RLIMIT_RTPRIO), CHOICE(RLIMIT_RTTIME)};
constexpr std::array kRandomFlags{
    FLAG(GRND_NONBLOCK), FLAG(GRND_RANDOM)};
// clang-format on
// NOLINTEND(cppcoreguidelines-macro-usage)

constexpr std::array kSets{
    ConstantSet{"open:1 openat:2 open_by_handle_at:2 mq_open:1", kOpenFlags},
    ConstantSet{"pipe2:1 dup3:2", kDescriptorFlags},
    ConstantSet{"newfstatat:3 statx:2 fchownat:4 linkat:4 utimensat:3 execveat:4 fchmodat2:3",
                kAtFlags},
    ConstantSet{"faccessat2:3", kAccessAtFlags},
    ConstantSet{"unlinkat:2", kUnlinkFlags},
    ConstantSet{"renameat2:4", kRenameFlags},
    ConstantSet{"access:1 faccessat:2 faccessat2:2", kAccessModes},
    ConstantSet{"lseek:2", kSeekOrigins},
    ConstantSet{"fcntl:1", kFcntlCommands},
    ConstantSet{"ioctl:1", kIoctlCommands},
    ConstantSet{"flock:1", kLockOperations},
    ConstantSet{"mmap:2 mprotect:2 pkey_mprotect:2", kProtections},
    ConstantSet{"mmap:3", kMapFlags},
    ConstantSet{"mremap:3", kRemapFlags},
    ConstantSet{"madvise:2", kMemoryAdvice},
    ConstantSet{"socket:0 socketpair:0", kAddressFamilies},
    ConstantSet{"socket:1 socketpair:1 accept4:3", kSocketTypes},
    ConstantSet{"setsockopt:1 getsockopt:1", kSocketLevels},
    ConstantSet{"shutdown:1", kShutdownWays},
    ConstantSet{"sendto:3 recvfrom:3 sendmsg:2 recvmsg:2 sendmmsg:3 recvmmsg:3", kMessageFlags},
    ConstantSet{"epoll_ctl:1", kEpollOperations},
    ConstantSet{"kill:1 tkill:1 tgkill:2 rt_sigaction:0 rt_sigqueueinfo:1 pidfd_send_signal:1",
                kSignals},
    ConstantSet{"rt_sigprocmask:0", kSignalMaskChanges},
    ConstantSet{"clone:0 unshare:0 setns:1", kCloneFlags},
    ConstantSet{"wait4:2 waitid:3", kWaitOptions},
    ConstantSet{"futex:1", kFutexOperations},
    ConstantSet{"clock_gettime:0 clock_settime:0 clock_getres:0 clock_nanosleep:0 timer_create:0 "
                "timerfd_create:0",
                kClocks},
    ConstantSet{"getrlimit:0 setrlimit:0 prlimit64:1", kResources},
    ConstantSet{"getrandom:2", kRandomFlags},
};

}  // namespace

std::span<const ConstantSet> constant_sets() { return kSets; }

std::optional<int64_t> system_constant(std::string_view name) {
  if (name == "AT_FDCWD") return AT_FDCWD;
  for (const ConstantSet& set : kSets) {
    for (const NamedBits& bits : set.names) {
      if (bits.name == name) return static_cast<int64_t>(bits.value);
    }
  }
  return std::nullopt;
}

}  // namespace unspool::probes
