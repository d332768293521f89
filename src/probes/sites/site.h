#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "base/address.h"
#include "probes/syntax/request.h"
#include "probes/types/place.h"

namespace unspool::probes {

class Object;

// One of several functions that the linker folded into the code that is probed.
struct FoldedFunction {
  std::string name;
  bool is_wanted = false;  // The probe matches it.
};

// One place at which a probe fires.
struct Site {
  ProbeKind kind = ProbeKind::uprobe;
  std::string name;  // As shown: "shop::checkout", "sched:sched_switch", "openat".
  std::string note;  // How it differs from what was named: "inlined into main", "f.isra.0".
  // Whether it is the entry of a call, which then has a return.
  bool is_entry = false;
  // Reads debug info, so it costs more than finding the site did.
  std::function<Signature()> signature;

  // In the kernel.
  std::string symbol;  // A function's or raw tracepoint's own name.
  std::string module;
  RuntimeAddress kernel_address;  // Zero if the kernel hides it.
  bool is_ambiguous = false;      // Other functions have this symbol too.
  uint32_t number = 0;            // A tracepoint's ID, or a system call's number.

  // In user space.
  Object* object = nullptr;
  ElfAddress address;   // For an entry, it may be a few harmless instructions past `function`.
  ElfAddress function;  // The start of the function that it is the entry of.
  std::optional<ElfAddress> semaphore;
  bool in_goroutine = false;           // Its stack may move, and it may change threads.
  std::vector<FoldedFunction> folded;  // Unless this is empty, `name` stands for all of them.
};

// What a probe matched.
struct Matches {
  std::vector<Site> sites;
  // What else it matched that can't be probed: "NAME: REASON".
  std::vector<std::string> refused;
};

struct CodePlace {
  Object* object = nullptr;
  ElfAddress address;

  auto operator<=>(const CodePlace&) const = default;
};

// The instructions at which calls of one user function end. Probing these, rather than replacing
// the return address as the kernel's return probes do, leaves exceptions, longjmp, fibers and Go's
// moving stacks undisturbed.
struct Returns {
  // A jump to code that was not followed, as a probe there would slow its other callers.
  struct TailCall {
    CodePlace jump;
    std::string callee;  // Empty if it goes through a pointer, or has no name.
  };

  std::vector<CodePlace> instructions;  // That return.
  std::vector<TailCall> tail_calls;
  // Where known callers go on after a call. They are needed only if the above are not all.
  std::vector<CodePlace> landings;
  // Why some calls may pass none of the instructions and tail calls; empty if none can.
  std::string gap;
  // The starts of the functions that were searched: its own, and those that it jumps to.
  std::vector<CodePlace> functions;

  bool needs_landings() const { return !tail_calls.empty() || !gap.empty(); }
  bool can_be_seen() const {
    return !instructions.empty() || !tail_calls.empty() || !landings.empty();
  }
};

}  // namespace unspool::probes
