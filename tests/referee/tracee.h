#pragma once

#include <sys/types.h>

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "unwind/call_frame_info.h"
#include "unwind/machine.h"

namespace unspool::referee {

using Objects = std::map<std::string, std::unique_ptr<unwind::CallFrameInfo>>;

// The main thread of an x86-64 command, held under ptrace. It is stopped between calls.
class Tracee : public unwind::Machine {
 public:
  // Stops at the first instruction after exec.
  Tracee(char** command, Objects& objects);
  Tracee(const Tracee&) = delete;
  Tracee& operator=(const Tracee&) = delete;
  ~Tracee() override;

  // Each returns false once the process has ended.
  bool step();
  bool run_for(unsigned microseconds);

  pid_t pid() const { return pid_; }
  unwind::Registers registers() const;
  // Reads the executable mappings again. The result changes whenever they do.
  const std::string& refresh_mappings();
  // "libc.so.6+0x27249"
  std::string describe(RuntimeAddress address);

  std::optional<uint64_t> read_word(uint64_t address) override;
  unwind::MappedCode code_at(RuntimeAddress address) override;

 private:
  struct Mapping {
    RuntimeAddress start;
    RuntimeAddress end;
    unwind::MappedCode code;  // At `start`.
  };

  int wait();
  Mapping parse_mapping(const std::string& line);

  pid_t pid_;
  bool ended_ = false;
  Objects& objects_;
  std::string listing_;
  std::vector<Mapping> mappings_;
};

}  // namespace unspool::referee
