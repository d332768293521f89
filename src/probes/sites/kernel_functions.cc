#include "probes/sites/kernel_functions.h"

#include <algorithm>
#include <array>

#include "symbols/kallsyms.h"

namespace unspool::probes {
namespace {

constexpr std::string_view kLock = "a probe on a spin lock can deadlock the machine";
constexpr std::string_view kTracing = "probes run through it, so probing it can hang the machine";
constexpr std::string_view kForbidden = "the kernel forbids probes there";
constexpr std::string_view kFreed = "it runs only while the kernel boots";

struct Section {
  std::string_view start;
  std::string_view end;
  std::string_view danger;
};

constexpr std::array<Section, 7> kSections{{
    {"__lock_text_start", "__lock_text_end", kLock},
    {"__noinstr_text_start", "__noinstr_text_end", kForbidden},
    {"__kprobes_text_start", "__kprobes_text_end", kForbidden},
    {"__entry_text_start", "__entry_text_end", kForbidden},
    {"__irqentry_text_start", "__irqentry_text_end", kForbidden},
    {"__cpuidle_text_start", "__cpuidle_text_end", kForbidden},
    {"_sinittext", "_einittext", kFreed},
}};

constexpr std::array<std::string_view, 10> kLockWords{
    "spin_lock",        "spin_unlock",       "spin_trylock", "raw_read_", "raw_write_",
    "queued_read_lock", "queued_write_lock", "pv_queued_",   "pv_wait",   "pv_kick"};

// Probes themselves run through functions with these prefixes. A symbol is compared without its
// leading underscores.
constexpr std::array<std::string_view, 24> kTracingPrefixes{
    "rcu_read_lock",   "rcu_read_unlock", "migrate_disable", "migrate_enable", "preempt_count_",
    "bpf_prog_enter",  "bpf_prog_exit",   "bpf_tramp_",      "bpf_ringbuf_",   "bpf_lru_",
    "bpf_common_lru_", "htab_",           "pcpu_freelist_",  "kprobe_",        "kretprobe_",
    "fprobe_",         "rethook_",        "arch_rethook_",   "ftrace_",        "trace_call_bpf",
    "irq_work_",       "kvm_wait",        "lock_acquire",    "lock_release"};

bool is_entry(std::string_view symbol) {
  return !symbol.starts_with("__pfx_") && !symbol.starts_with("__cfi_") &&
         symbol.find(".cold") == std::string_view::npos;
}

}  // namespace

std::optional<RuntimeAddress> find_kernel_variable(std::string_view kallsyms,
                                                   std::string_view name) {
  std::vector<RuntimeAddress> found;
  RuntimeAddress per_cpu_start;
  RuntimeAddress per_cpu_end;
  symbols::for_each_listed_symbol(kallsyms, [&](const symbols::ListedSymbol& symbol) {
    if (symbol.name == "__per_cpu_start") per_cpu_start = symbol.address;
    if (symbol.name == "__per_cpu_end") per_cpu_end = symbol.address;
    if (symbol.name == name && symbol.has_type_in("bBdDrR")) found.push_back(symbol.address);
  });
  const bool is_plain = found.size() == 1 && (found[0] < per_cpu_start || found[0] >= per_cpu_end);
  return is_plain ? std::optional(found[0]) : std::nullopt;
}

std::string_view danger_by_name(std::string_view symbol) {
  symbol.remove_prefix(std::min(symbol.find_first_not_of('_'), symbol.size()));
  if (std::ranges::any_of(kLockWords, [&](std::string_view word) {
        return symbol.find(word) != std::string_view::npos;
      }))
    return kLock;
  return std::ranges::any_of(kTracingPrefixes,
                             [&](std::string_view prefix) { return symbol.starts_with(prefix); })
             ? kTracing
             : "";
}

std::vector<KernelFunction> parse_kernel_functions(std::string_view kallsyms) {
  std::vector<KernelFunction> functions;
  std::array<std::pair<RuntimeAddress, RuntimeAddress>, kSections.size()> bounds{};
  symbols::for_each_listed_symbol(kallsyms, [&](const symbols::ListedSymbol& each) {
    const auto& [address, type, symbol, module] = each;
    bool is_marker = false;
    for (size_t i = 0; i < kSections.size() && symbol.starts_with('_'); ++i) {
      if (symbol != kSections[i].start && symbol != kSections[i].end) continue;
      (symbol == kSections[i].start ? bounds[i].first : bounds[i].second) = address;
      is_marker = true;
    }
    if (each.is_code() && !is_marker && is_entry(symbol) && module != "bpf" &&
        !module.starts_with("__builtin__")) {
      functions.push_back({std::string(symbol), std::string(module), address});
    }
  });
  for (KernelFunction& function : functions) {
    for (size_t i = 0; i < kSections.size(); ++i) {
      if (bounds[i].first <= function.address && function.address < bounds[i].second)
        function.danger = kSections[i].danger;
    }
  }
  return functions;
}

}  // namespace unspool::probes
