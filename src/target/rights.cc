#include "target/rights.h"

#include <linux/capability.h>
#include <sys/syscall.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <array>
#include <charconv>

#include "base/file.h"

namespace unspool::target {
namespace {

using KernelVersion = std::array<int, 3>;

KernelVersion parse_version(std::string_view text) {
  KernelVersion version{};
  const char* next = text.data();
  const char* end = next + text.size();
  for (int& part : version) {
    next = std::from_chars(next, end, part).ptr;
    if (next == end || *next++ != '.') break;
  }
  return version;
}

}  // namespace

bool has_capability(int capability) {
  __user_cap_header_struct header{_LINUX_CAPABILITY_VERSION_3, 0};
  std::array<__user_cap_data_struct, _LINUX_CAPABILITY_U32S_3> sets{};
  return syscall(SYS_capget, &header, sets.data()) == 0 &&
         (sets.at(CAP_TO_INDEX(capability)).effective & CAP_TO_MASK(capability)) != 0;
}

int perf_event_paranoid() {
  return static_cast<int>(try_read_number("/proc/sys/kernel/perf_event_paranoid").value_or(2));
}

std::string remedy_for_lacking(std::string_view capabilities) {
  if (geteuid() != 0) return fmt::format("run with sudo, or grant {}", capabilities);
  return fmt::format("this root lacks {}, as in a container: grant that, or run on the host",
                     capabilities);
}

std::string perf_remedy(bool own_processes_only) {
  if (const int level = perf_event_paranoid(); level > 2 && !has_capability(CAP_SYS_ADMIN)) {
    return fmt::format(
        "kernel.perf_event_paranoid is {}, which refuses everyone without CAP_SYS_ADMIN: {}; "
        "or 'sysctl kernel.perf_event_paranoid=2' as root",
        level, remedy_for_lacking("CAP_SYS_ADMIN"));
  }
  if (has_capability(CAP_PERFMON) || has_capability(CAP_SYS_ADMIN)) {
    return "a seccomp filter, security module or user namespace forbids perf_event_open: allow it, "
           "or run on the host";
  }
  return own_processes_only && geteuid() != 0
             ? "run with sudo; without it, only your own processes can be profiled"
             : remedy_for_lacking("CAP_PERFMON");
}

// From Linux 5.19, the hardened check of a user copy takes vmap_area_lock, which the interrupted
// code may hold. The commit "mm: Fix copy_from_user_nofault()" fixed that in 6.4, 6.3.10 and
// 6.1.36.
bool deadlocks_on_user_reads(std::string_view release, std::string_view version) {
  // Debian's release is 6.1.0-N whatever the patch level. The real version follows "Debian " in
  // `uname -v`.
  constexpr std::string_view kDebian = "Debian ";
  const size_t debian = version.find(kDebian);
  const KernelVersion kernel = parse_version(
      debian == std::string_view::npos ? release : version.substr(debian + kDebian.size()));
  return (kernel >= KernelVersion{5, 19, 0} && kernel < KernelVersion{6, 1, 36}) ||
         (kernel >= KernelVersion{6, 2, 0} && kernel < KernelVersion{6, 3, 10});
}

std::optional<Error> bpf_obstacle(const std::string& btf_path) {
  const bool has_bpf = has_capability(CAP_BPF);
  if (!has_capability(CAP_SYS_ADMIN) && !(has_bpf && has_capability(CAP_PERFMON))) {
    return Error(ErrorKind::permission, "no right to use BPF")
        .with_remedy(remedy_for_lacking(has_bpf ? "CAP_PERFMON" : "CAP_BPF and CAP_PERFMON"));
  }
  if (try_read_file("/sys/kernel/security/lockdown").value_or("").find("[confidentiality]") !=
      std::string::npos) {
    return Error(ErrorKind::permission, "the kernel is in lockdown, so BPF may not read its memory")
        .with_remedy("boot with lockdown=integrity");
  }
  if (btf_path.empty() && access("/sys/kernel/btf/vmlinux", R_OK) != 0) {
    return Error(ErrorKind::unsupported, "this kernel has no BTF type information")
        .with_remedy("give --btf FILE, made with 'pahole --btf_encode_detached FILE vmlinux'");
  }
  utsname system{};
  if (uname(&system) == 0 && deadlocks_on_user_reads(system.release, system.version)) {
    return Error(ErrorKind::unsupported,
                 "Linux {} can deadlock when BPF reads user memory in an interrupt", system.release)
        .with_remedy("upgrade to 6.1.36, 6.3.10, 6.4 or later");
  }
  return std::nullopt;
}

}  // namespace unspool::target
