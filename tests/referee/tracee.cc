#include "tracee.h"

#include <fcntl.h>
#include <sys/ptrace.h>
#include <sys/uio.h>
#include <sys/user.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <fstream>
#include <sstream>

#include "base/error.h"

namespace unspool::referee {
namespace {

bool read_memory(pid_t pid, uint64_t address, void* into, size_t size) {
  const iovec local{into, size};
  const iovec remote{reinterpret_cast<void*>(address), size};
  return process_vm_readv(pid, &local, 1, &remote, 1, 0) == static_cast<ssize_t>(size);
}

}  // namespace

Tracee::Tracee(char** command, Objects& objects) : pid_(fork()), objects_(objects) {
  if (pid_ < 0) throw Error::from_errno("fork");
  if (pid_ == 0) {
    dup2(open("/dev/null", O_WRONLY | O_CLOEXEC), STDOUT_FILENO);
    ptrace(PTRACE_TRACEME, 0, nullptr, nullptr);
    execvp(command[0], command);
    _exit(127);
  }
  wait();
  ptrace(PTRACE_SETOPTIONS, pid_, nullptr, PTRACE_O_EXITKILL);
}

Tracee::~Tracee() {
  if (ended_) return;
  kill(pid_, SIGKILL);
  waitpid(pid_, nullptr, 0);
}

// Returns the signal that stopped it.
int Tracee::wait() {
  int status = 0;
  if (waitpid(pid_, &status, 0) < 0) throw Error::from_errno("waitpid");
  ended_ = !WIFSTOPPED(status);
  if (ended_ && status != 0) throw Error(ErrorKind::system, "the command failed: {:#x}", status);
  return WSTOPSIG(status);
}

bool Tracee::step() {
  ptrace(PTRACE_SINGLESTEP, pid_, nullptr, nullptr);
  wait();
  return !ended_;
}

bool Tracee::run_for(unsigned microseconds) {
  ptrace(PTRACE_CONT, pid_, nullptr, nullptr);
  usleep(microseconds);
  kill(pid_, SIGSTOP);
  for (long signal = wait(); !ended_ && signal != SIGSTOP; signal = wait()) {
    ptrace(PTRACE_CONT, pid_, nullptr, signal);
  }
  return !ended_;
}

unwind::Registers Tracee::registers() const {
  user_regs_struct r{};
  if (ptrace(PTRACE_GETREGS, pid_, nullptr, &r) != 0) throw Error::from_errno("PTRACE_GETREGS");
  unwind::Registers result;
  result.interrupted = 1;
  size_t dwarf_number = 0;
  for (const uint64_t value : {r.rax, r.rdx, r.rcx, r.rbx, r.rsi, r.rdi, r.rbp, r.rsp, r.r8, r.r9,
                               r.r10, r.r11, r.r12, r.r13, r.r14, r.r15, r.rip}) {
    result.set(dwarf_number++, value);
  }
  return result;
}

const std::string& Tracee::refresh_mappings() {
  std::ifstream maps(fmt::format("/proc/{}/maps", pid_));
  std::string listing;
  for (std::string line; std::getline(maps, line);) {
    if (line.find(" r-xp ") != std::string::npos) listing += line + '\n';
  }
  if (listing != listing_) {
    listing_ = listing;
    mappings_.clear();
    std::istringstream lines(listing);
    for (std::string line; std::getline(lines, line);) mappings_.push_back(parse_mapping(line));
  }
  return listing_;
}

Tracee::Mapping Tracee::parse_mapping(const std::string& line) {
  Mapping mapping;
  FileOffset offset;
  char dash = 0;
  std::string ignored;
  std::string path;
  std::istringstream(line) >> std::hex >> mapping.start.value >> dash >> mapping.end.value >>
      ignored >> offset.value >> ignored >> ignored >> path;
  mapping.code.kind =
      path.empty() ? unwind::MappedCode::Kind::anonymous : unwind::MappedCode::Kind::file;
  if (path.empty()) return mapping;

  const uint64_t size = mapping.end - mapping.start;
  std::unique_ptr<unwind::CallFrameInfo>& info = objects_[path];
  if (!info && path == "[vdso]") {
    Bytes image(size);
    read_memory(pid_, mapping.start.value, image.data(), size);
    info = std::make_unique<unwind::CallFrameInfo>(elf::File::from_memory(image, path));
  } else if (!info) {
    info = std::make_unique<unwind::CallFrameInfo>(elf::File::open(path));
  }
  mapping.code.info = info.get();
  mapping.code.address = info->file().address_of_mapping(offset, size).value();
  return mapping;
}

std::string Tracee::describe(RuntimeAddress address) {
  const unwind::MappedCode code = code_at(address);
  if (code.info == nullptr) return fmt::format("{:#x}", address.value);
  const std::string& path = code.info->file().path();
  return fmt::format("{}+{:#x}", path.substr(path.rfind('/') + 1), code.address.value);
}

std::optional<uint64_t> Tracee::read_word(uint64_t address) {
  uint64_t word = 0;
  return read_memory(pid_, address, &word, sizeof word) ? std::optional(word) : std::nullopt;
}

unwind::MappedCode Tracee::code_at(RuntimeAddress address) {
  for (const Mapping& mapping : mappings_) {
    if (address < mapping.start || address >= mapping.end) continue;
    unwind::MappedCode code = mapping.code;
    code.address = code.address + (address - mapping.start);
    return code;
  }
  return {};
}

}  // namespace unspool::referee
