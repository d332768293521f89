#include "probes/types/system_call_meanings.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "probes/types/system_constants.h"

namespace unspool::probes {
namespace {

using Kind = Meaning::Kind;
using Output = Variable::Output;

// These lists give parameters by call and position. A buffer's or an address's size comes next.
constexpr std::string_view kSentBuffers = "sendto:1 setxattr:2 lsetxattr:2 fsetxattr:2";
constexpr std::string_view kFilledBuffers =
    "read:1 pread64:1 recvfrom:1 readlink:1 readlinkat:2 getrandom:0 mq_timedreceive:1 getxattr:2 "
    "lgetxattr:2 fgetxattr:2 listxattr:1 llistxattr:1 flistxattr:1";
constexpr std::string_view kBufferLists =
    "readv:1 preadv:1 preadv2:1 writev:1 pwritev:1 pwritev2:1";
constexpr std::string_view kMessages = "recvmsg:1 sendmsg:1";
constexpr std::string_view kFilledStrings = "getcwd:0";
constexpr std::string_view kSentAddresses = "connect:1 bind:1 sendto:4";
constexpr std::string_view kFilledAddresses =
    "accept:1 accept4:1 getsockname:1 getpeername:1 recvfrom:4";
constexpr std::string_view kFilledPairs = "pipe:0 pipe2:0 socketpair:3";
constexpr std::string_view kFilledStructures =
    "stat:1 lstat:1 fstat:1 newfstatat:2 statx:4 statfs:1 fstatfs:1 uname:0 sysinfo:0 times:0 "
    "getrusage:1 getrlimit:1 prlimit64:3 gettimeofday:0 clock_gettime:1 clock_getres:1 getitimer:1 "
    "timer_gettime:1 timerfd_gettime:1";
// A call that succeeds may fill only part of these, or nothing, so they are read only on request.
constexpr std::string_view kOtherOutputs =
    "wait4:1 wait4:3 waitid:2 waitid:4 time:0 timer_create:2 epoll_wait:1 epoll_pwait:1 "
    "epoll_pwait2:1 getdents:1 getdents64:1 getgroups:1 getresuid:0 getresuid:1 getresuid:2 "
    "getresgid:0 getresgid:1 getresgid:2 getcpu:0 getcpu:1 sched_getaffinity:2 sched_getparam:1 "
    "rt_sigaction:2 rt_sigprocmask:2 rt_sigtimedwait:1 sigaltstack:1 getsockopt:3 getsockopt:4 "
    "accept:2 accept4:2 getsockname:2 getpeername:2 recvfrom:5 recvmsg:1 recvmmsg:1 capget:1 "
    "io_getevents:3";
constexpr std::string_view kMemoryAddresses =
    "mmap:0 munmap:0 mprotect:0 pkey_mprotect:0 madvise:0 mremap:0 mremap:4 msync:0 mlock:0 "
    "munlock:0 brk:0 clone:1";
constexpr std::string_view kMappers = "mmap mremap brk shmat";
constexpr std::string_view kArgumentLists = "execve:1 execveat:2";
constexpr std::string_view kPermissions =
    "open:2 openat:3 creat:1 mkdir:1 mkdirat:2 mknod:1 mknodat:2 chmod:1 fchmod:1 fchmodat:2 "
    "fchmodat2:2 umask:0";
// The names of these don't show that they are descriptors.
constexpr std::string_view kOtherDescriptors =
    "dup:0 tee:0 tee:1 splice:0 splice:2 copy_file_range:0 copy_file_range:2";
constexpr std::string_view kNotDescriptors = "close_range:0 close_range:1";
constexpr std::string_view kOpeners =
    "open openat openat2 creat open_by_handle_at socket accept accept4 dup dup2 dup3 epoll_create "
    "epoll_create1 eventfd eventfd2 timerfd_create signalfd signalfd4 inotify_init inotify_init1 "
    "memfd_create pidfd_open pidfd_getfd io_uring_setup perf_event_open userfaultfd";

bool is_listed(std::string_view list, std::string_view word) {
  for (size_t at = list.find(word); at != std::string_view::npos; at = list.find(word, at + 1)) {
    const size_t end = at + word.size();
    if ((at == 0 || list[at - 1] == ' ') && (end == list.size() || list[end] == ' ')) return true;
  }
  return false;
}

const Type* string_type() {
  static const Type kType{.kind = Type::Kind::pointer,
                          .name = "char *",
                          .size = 8,
                          .alignment = 8,
                          .pointee = character_type};
  return &kType;
}

const Type* descriptor_pair_type() {
  static const Type kPair{.kind = Type::Kind::array,
                          .name = "int[2]",
                          .size = 2 * sizeof(int),
                          .element = integer_type(sizeof(int), true),
                          .count = 2};
  return &kPair;
}

Meaning meaning_of(const Variable& parameter, std::string_view which) {
  for (const ConstantSet& set : constant_sets()) {
    if (is_listed(set.parameters, which)) return {Kind::named_bits, set.names};
  }
  if (is_listed(kPermissions, which)) return {Kind::permissions};
  if (is_listed(kMemoryAddresses, which)) return {Kind::memory_address};
  if (is_listed(kArgumentLists, which)) return {Kind::strings};
  const bool is_descriptor = parameter.name.ends_with("fd") || is_listed(kOtherDescriptors, which);
  const bool is_number = parameter.type->kind == Type::Kind::integer;
  return {is_descriptor && is_number && !is_listed(kNotDescriptors, which) ? Kind::descriptor
                                                                           : Kind::none};
}

// Explains a parameter whose size is in `next`, or at the address in `next`.
void explain_sized(Variable& parameter, const Variable& next, std::string_view which,
                   bool has_outputs) {
  const bool is_filled = has_outputs && is_listed(kFilledAddresses, which);
  const bool is_address = is_filled || is_listed(kSentAddresses, which);
  const bool is_read = has_outputs && is_listed(kFilledBuffers, which);
  const bool is_list = has_outputs && is_listed(kBufferLists, which);
  if (!is_address && !is_read && !is_list && !is_listed(kSentBuffers, which)) return;
  parameter.length = next.place.load(8, PLAN_ANY_MEMORY);
  if (parameter.length && next.type->size == sizeof(int))
    *parameter.length += step(PLAN_BITS, {.b = 32});
  if (is_address) parameter.meaning = {Kind::socket_address};
  if (is_list) parameter.meaning = {Kind::buffers};
  if (is_filled) parameter.output = Output::to_length;
  if (is_read) parameter.output = Output::to_result;
}

void explain_output(Variable& parameter, std::string_view which) {
  const Type* pointee = parameter.type->pointee ? parameter.type->pointee() : void_type();
  if (is_listed(kMessages, which)) parameter.meaning = {Kind::message};
  if (is_listed(kFilledStrings, which)) {
    parameter.type = string_type();
  } else if (is_listed(kFilledPairs, which)) {
    parameter.meaning = {.kind = Kind::contents, .contents = descriptor_pair_type()};
  } else if (is_listed(kFilledStructures, which) && pointee->kind == Type::Kind::record) {
    parameter.meaning = {.kind = Kind::contents, .contents = pointee};
  } else if (!is_listed(kFilledStructures, which) && !is_listed(kOtherOutputs, which)) {
    return;
  }
  parameter.output = Output::whole;
}

}  // namespace

void explain_system_call(std::string_view call, Signature& signature) {
  std::vector<Variable>& parameters = signature.parameters;
  const bool has_outputs = signature.result.has_value();
  for (size_t i = 0; i < parameters.size(); ++i) {
    Variable& parameter = parameters[i];
    const std::string which = fmt::format("{}:{}", call, i);
    parameter.meaning = meaning_of(parameter, which);
    if (i + 1 < parameters.size()) explain_sized(parameter, parameters[i + 1], which, has_outputs);
    if (has_outputs) explain_output(parameter, which);
  }
  if (has_outputs && is_listed(kOpeners, call)) signature.result->meaning = {Kind::descriptor};
  if (has_outputs && is_listed(kMappers, call)) signature.result->meaning = {Kind::memory_address};
}

void explain_tracepoint(std::string_view tracepoint, Signature& signature) {
  constexpr std::string_view kEntry = "syscalls:sys_enter_";
  if (tracepoint.starts_with(kEntry))
    explain_system_call(tracepoint.substr(kEntry.size()), signature);
  for (Variable& field : signature.parameters) {
    if (tracepoint.starts_with("raw_syscalls:") && field.name == "id")
      field.meaning = {Kind::system_call};
    // The network's tracepoints keep addresses as arrays of bytes.
    if (is_listed("saddr daddr saddr_v6 daddr_v6", field.name) &&
        field.type->kind == Type::Kind::array && (field.type->size == 4 || field.type->size == 16))
      field.meaning = {Kind::ip_address};
  }
}

}  // namespace unspool::probes
