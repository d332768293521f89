#include "symbols/kernel_lookup.h"

#include <bpf/bpf.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <cstring>

namespace unspool::symbols {
namespace {

using Text = std::array<char, 640>;  // The longest name, its offset and its module.

constexpr uint32_t kOnlyEntry = 0;

UniqueFd new_text_map(uint32_t flags) {
  bpf_map_create_opts options{};
  options.sz = sizeof options;
  options.map_flags = flags;
  return UniqueFd(bpf_map_create(BPF_MAP_TYPE_ARRAY, "unspool_text", sizeof kOnlyEntry,
                                 sizeof(Text), 1, &options));
}

}  // namespace

std::optional<KernelLookup> KernelLookup::load() {
  KernelLookup lookup;
  lookup.text_ = new_text_map(0);
  const UniqueFd format = new_text_map(BPF_F_RDONLY_PROG);
  if (!format || bpf_map_update_elem(format.get(), &kOnlyEntry, Text{"%pS"}.data(), BPF_ANY) != 0 ||
      bpf_map_freeze(format.get()) != 0) {
    return std::nullopt;
  }
  // bpf_snprintf(text, sizeof text, format, &arguments[0], 8). Written out, since libbpf's loader
  // would take longer than all the lookups.
  constexpr uint8_t kLoadAddress = BPF_LD | BPF_DW;  // It takes two slots.
  constexpr uint8_t kSet = BPF_ALU64 | BPF_MOV | BPF_K;
  const auto program = std::to_array<bpf_insn>({
      {BPF_LDX | BPF_MEM | BPF_DW, BPF_REG_1, BPF_REG_1, 0, 0},
      {BPF_STX | BPF_MEM | BPF_DW, BPF_REG_10, BPF_REG_1, -8, 0},
      {kLoadAddress, BPF_REG_1, BPF_PSEUDO_MAP_VALUE, 0, lookup.text_.get()},
      {},
      {kSet, BPF_REG_2, 0, 0, sizeof(Text)},
      {kLoadAddress, BPF_REG_3, BPF_PSEUDO_MAP_VALUE, 0, format.get()},
      {},
      {BPF_ALU64 | BPF_MOV | BPF_X, BPF_REG_4, BPF_REG_10, 0, 0},
      {BPF_ALU64 | BPF_ADD, BPF_REG_4, 0, 0, -8},
      {kSet, BPF_REG_5, 0, 0, 8},
      {BPF_JMP | BPF_CALL, 0, 0, 0, BPF_FUNC_snprintf},
      {BPF_JMP | BPF_EXIT, 0, 0, 0, 0},
  });
  lookup.program_.reset(bpf_prog_load(BPF_PROG_TYPE_RAW_TRACEPOINT, "unspool_name", "Dual MIT/GPL",
                                      program.data(), program.size(), nullptr));
  return lookup.program_ ? std::optional(std::move(lookup)) : std::nullopt;
}

std::optional<KernelLookup::Symbol> KernelLookup::find(RuntimeAddress address) const {
  bpf_test_run_opts run{};
  run.sz = sizeof run;
  run.ctx_in = &address.value;
  run.ctx_size_in = sizeof address.value;
  Text text{};
  if (bpf_prog_test_run_opts(program_.get(), &run) != 0 || static_cast<int>(run.retval) <= 0 ||
      bpf_map_lookup_elem(text_.get(), &kOnlyEntry, text.data()) != 0) {
    return std::nullopt;
  }
  // "name+0x1a/0x40 [module]", or a bare address if it has no name.
  const char* offset = std::strstr(text.data(), "+0x");
  if (offset == nullptr) return std::nullopt;
  Symbol symbol{std::string(text.cbegin(), offset), address - std::strtoull(offset, nullptr, 16)};
  // The code that BPF generates is said to be in no module.
  const bool is_generated =
      std::ranges::any_of(std::array{"bpf_prog_", "bpf_trampoline_", "bpf_dispatcher_", "bpf__"},
                          [&](const char* prefix) { return symbol.name.starts_with(prefix); });
  symbol.is_in_image = std::strchr(offset, '[') == nullptr && !is_generated;
  return symbol;
}

}  // namespace unspool::symbols
