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
  bool is_wanted = false;  // Whether the probe matches this function.
};

// One address or kernel event that gets a probe.
struct Site {
  ProbeKind kind = ProbeKind::uprobe;
  std::string name;  // As shown to the user: "shop::checkout", "sched:sched_switch", "openat".
  // How the site differs from what the user named: "inlined into main", "clone .isra.0".
  std::string note;
  // Whether the site is the entry of a call, and so has a matching return.
  bool is_entry = false;
  // Returns the variables that can be read at the site. This reads debug info, so it costs more
  // than finding the site did. Call it only on the caller's thread.
  std::function<Signature()> signature;

  // These fields describe a site in the kernel.
  std::string symbol;  // A function's or raw tracepoint's own name.
  std::string module;
  RuntimeAddress kernel_address;  // Zero if the kernel hides it.
  bool is_ambiguous = false;      // Other functions have this symbol too.
  uint32_t number = 0;            // A tracepoint's ID, or a system call's number.

  // These fields describe a site in user space.
  Object* object = nullptr;
  ElfAddress address;   // For an entry, it may be a few harmless instructions past `function`.
  ElfAddress function;  // The start of the function that contains the site; unset for USDT.
  std::optional<ElfAddress> semaphore;
  bool in_goroutine = false;           // The call's stack may move, and it may change threads.
  std::vector<FoldedFunction> folded;  // If not empty, `name` stands for all of these functions.
};

// What a probe matched.
struct Matches {
  std::vector<Site> sites;
  // The matches that can't be probed, each as "NAME: REASON".
  std::vector<std::string> refused;
};

// An address in the code of one object.
struct CodeAddress {
  Object* object = nullptr;
  ElfAddress address;

  auto operator<=>(const CodeAddress&) const = default;
};

// The instructions at which calls of one user function end. Probing these, rather than replacing
// the return address as the kernel's return probes do, leaves exceptions, longjmp, fibers and Go's
// moving stacks undisturbed. Returns are found on the thread that uses the Object, and only read
// afterwards.
struct Returns {
  // A jump to code that the search did not follow, as a probe there would slow its other callers.
  struct TailCall {
    CodeAddress jump;
    std::string callee;  // Empty if the jump goes through a pointer, or its target has no name.
  };

  std::vector<CodeAddress> instructions;  // The return instructions.
  std::vector<TailCall> tail_calls;
  // The instructions at which known callers resume after the call. Landings are needed only if some
  // calls end at none of `instructions`.
  std::vector<CodeAddress> landings;
  // Why some calls may end without passing any of `instructions` or `tail_calls`; empty if every
  // call passes one.
  std::string gap;
  // The starts of the functions that were searched: this function, and those that it jumps to.
  std::vector<CodeAddress> functions;

  bool needs_landings() const { return !tail_calls.empty() || !gap.empty(); }
  bool can_be_seen() const {
    return !instructions.empty() || !tail_calls.empty() || !landings.empty();
  }
};

// Instructions that a function's probes are put at instead of its own, because they cost less.
// find_stand_ins() chooses them, on the caller's thread.
struct StandIns {
  struct Entry {
    ElfAddress address;
    uint8_t call_size = 0;  // Zero unless the instruction is a call of the function.
  };

  struct Return {
    ElfAddress address;
    uint16_t past_landing = 0;  // How many bytes before it the call comes back.
  };

  // If either list is not empty, each call passes exactly one of its instructions.
  std::vector<Entry> entries;
  std::vector<Return> returns;
};

}  // namespace unspool::probes
