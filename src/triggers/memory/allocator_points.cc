#include "triggers/memory/allocator_points.h"

#include <algorithm>
#include <array>
#include <map>

#include "base/error.h"
#include "bpf/memory_abi.h"
#include "probes/sites/returns.h"
#include "probes/sites/user_site.h"
#include "triggers/memory/allocator_functions.h"

namespace unspool::triggers {
namespace {

using probes::CodeAddress;
using probes::Object;

// calloc and realloc may end by jumping to one of these functions. The whole program uses them, so
// their returns must not be probed.
bool returns_its_first_argument(std::string_view function) {
  return std::ranges::any_of(std::array{"memset", "memcpy", "memmove"}, [&](const char* name) {
    return function.find(name) != std::string_view::npos;
  });
}

// Finds a function's returns, following tail calls into the allocator's own helpers. Probing those
// helpers slows nothing else, because only the allocator's entry points lead to them.
probes::Returns find_own_returns(Object& object, ElfAddress function) {
  const auto provider = [](Object& user, const std::string& name) {
    return user.exported_function(name) != nullptr ? &user : nullptr;
  };
  const auto may_follow = [](const std::string& name, CodeAddress /*place*/,
                             const auto& /*passed*/) { return !returns_its_first_argument(name); };
  return probes::find_returns({&object, function}, {provider, may_follow});
}

bool is_glibc(Object& object) {
  return std::ranges::any_of(object.functions(), [](const elf::Symbol& symbol) {
    return symbol.name == "gnu_get_libc_version" || symbol.name == "_int_malloc";
  });
}

// Collects the points of one object, within one call of find_allocator_points().
class PointFinder {
 public:
  PointFinder(Object& object, bool follows_blocks, Log& log)
      : object_(object), follows_blocks_(follows_blocks), log_(log) {}

  AllocatorPoints run() && {
    std::map<ElfAddress, const elf::Symbol*> family;
    for (const elf::Symbol& symbol : object_.functions()) {
      if (allocator_cookie_for(symbol.name) != 0 && !symbol.is_ifunc())
        family.emplace(symbol.address, &symbol);
    }
    for (const auto& [address, symbol] : family) {
      try {
        add_function(*symbol);
      } catch (const Error& error) {
        log_.warn("{} in {} is not counted: {}", symbol->name, object_.file()->path(),
                  error.what());
      }
    }
    AllocatorPoints points;
    for (const auto& [address, cookie] : cookies_) {
      (spared_.contains(address) ? points.when_memory_is_short : points.always)
          .push_back({object_.file(), address, cookie});
    }
    std::ranges::stable_partition(points.always, [](const UprobePoint& point) {
      return (point.cookie & abi::ALLOCATES) == 0;
    });
    return points;
  }

 private:
  void add_function(const elf::Symbol& symbol) {
    uint32_t cookie = allocator_cookie_for(symbol.name);
    const bool allocates = (cookie & abi::ALLOCATES) != 0;
    if (!allocates && !follows_blocks_) return;
    const std::string name(symbol.name);
    const ElfAddress entry = probes::entry_site(object_, symbol.address, name, name).address;
    if (allocates) cookie |= add_ends(symbol);
    cookies_[entry] |= cookie;
  }

  // Adds the function's returns and tail calls. Returns the flags for its entry's cookie that say
  // how a call ends if no probe sees the end.
  uint32_t add_ends(const elf::Symbol& symbol) {
    const probes::Returns returns = find_own_returns(object_, symbol.address);
    for (const CodeAddress place : returns.instructions) cookies_[place.address] |= abi::IS_RETURN;
    for (const probes::Returns::TailCall& call : returns.tail_calls) {
      cookies_[call.jump.address] |=
          returns_its_first_argument(call.callee) ? abi::CALLEE_RETURNS_ARG0 : abi::IS_TAIL_CALL;
    }
    if (!returns.gap.empty()) {
      if (follows_blocks_) {
        log_.warn("leaks may miss blocks from {} in {}: {}", symbol.name, object_.file()->path(),
                  returns.gap);
      }
      return abi::MAY_END_UNSEEN;
    }
    // glibc's malloc fails only when the kernel refuses it memory, so its returns can go unprobed
    // unless blocks are followed. That hides no other function's end, because the others reach
    // those returns only by way of malloc's entry.
    if (follows_blocks_ || symbol.name != "malloc" || returns.functions.size() != 1 ||
        !is_glibc(object_)) {
      return 0;
    }
    for (const CodeAddress place : returns.instructions) spared_.insert(place.address);
    return abi::FAILS_ONLY_FOR_THE_KERNEL;
  }

  Object& object_;
  bool follows_blocks_;
  Log& log_;
  std::map<ElfAddress, uint32_t> cookies_;
  std::set<ElfAddress> spared_;
};

}  // namespace

void AllocatorPoints::append(const AllocatorPoints& more) {
  std::ranges::copy(more.always, std::back_inserter(always));
  std::ranges::copy(more.when_memory_is_short, std::back_inserter(when_memory_is_short));
}

AllocatorPoints find_allocator_points(Object& object, bool follows_blocks, Log& log) {
  // In an object without malloc, an operator new only calls the allocator of another object.
  if (std::ranges::none_of(object.functions(), is_malloc, &elf::Symbol::name)) return {};
  return PointFinder(object, follows_blocks, log).run();
}

}  // namespace unspool::triggers
