#include "import/chain_endings.h"

#include <algorithm>
#include <array>

namespace unspool::import {

using unwind::Ending;

Ending ChainEndings::finish(CallChain& chain, const perf_event_attr& attr,
                            const process::AddressSpace& space) {
  const bool was_followed = (attr.sample_type & PERF_SAMPLE_CALLCHAIN) != 0 &&
                            attr.exclude_callchain_user == 0 && !chain.has_other_frames;
  const size_t most_frames =
      attr.sample_max_stack != 0 ? attr.sample_max_stack : PERF_MAX_STACK_DEPTH;
  const auto is_no_code = [&](uint64_t at) { return space.find(RuntimeAddress(at)) == nullptr; };
  const auto end = std::ranges::find_if(chain.user, is_no_code);
  if (end == chain.user.begin() && end != chain.user.end() && chain.kernel.empty()) {
    chain.user.resize(1);
    return Ending::unknown_code;
  }
  chain.user.erase(end, chain.user.end());
  if (!was_followed) return Ending::not_recorded;
  // In exec, the kernel still follows the registers of an address space that is gone.
  if (chain.user.empty()) return Ending::no_user_stack;

  const RuntimeAddress outermost(chain.user.back());
  const process::Mapping& mapping = *space.find(outermost);
  if (mapping.file && mapping.file->elf && is_root(*mapping.file, mapping.address_of(outermost))) {
    return Ending::complete;
  }
  return chain.kernel.size() + chain.user.size() >= most_frames ? Ending::not_recorded
                                                                : Ending::no_frame_pointer;
}

bool ChainEndings::is_root(const process::MappedFile& file, ElfAddress address) {
  // A C library is seldom built with frame pointers. Above these it has only frames of its own.
  constexpr std::array<std::string_view, 4> kStarters{"__libc_start_call_main", "__libc_start_main",
                                                      "start_thread", "libc_start_main_stage2"};
  const auto [known, is_new] = roots_.try_emplace({file.identity, address});
  if (!is_new) return known->second;
  const std::optional<unwind::FrameRules> rules = frame_info_.get(file)->rules_at(address);
  const std::optional<symbols::Extent> function = symbolizer_.extent_at(file.elf, address);
  return known->second = (rules && rules->is_outermost()) ||
                         (function && std::ranges::count(kStarters, function->symbol) > 0);
}

}  // namespace unspool::import
