// Two sources of true stacks that share no code with Unspool's walkers.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "tracee.h"

struct Dwfl;

namespace unspool::referee {

// Addresses to look up, innermost first: a return address has had one subtracted.
using Frames = std::vector<RuntimeAddress>;

class Libdw {
 public:
  // None if libdw gives up, or has to guess because a frame has no unwind entry.
  std::optional<Frames> stack(Tracee& tracee);

 private:
  std::string mappings_;
  std::shared_ptr<Dwfl> session_;
};

// The calls that were seen to be made and have not returned. It needs no unwind information, but
// must see every instruction.
class ShadowStack {
 public:
  void observe(const unwind::Registers& registers, Tracee& tracee);
  Frames stack() const;

 private:
  struct Call {
    uint64_t slot;
    RuntimeAddress return_address;
  };

  std::vector<Call> calls_;
  RuntimeAddress pc_;
  uint64_t sp_ = 0;
};

}  // namespace unspool::referee
