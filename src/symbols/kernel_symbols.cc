#include "symbols/kernel_symbols.h"

#include <linux/bpf.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <fstream>
#include <tuple>

#include "base/file.h"
#include "base/units.h"
#include "elf/notes.h"
#include "symbols/kallsyms.h"

namespace unspool::symbols {
namespace {

// The most that a symbol outside the image and every known extent is taken to cover.
constexpr uint64_t kMaxUnknownSize = 64 * kKiB;

std::string_view take_until(std::string_view& text, char separator) {
  const std::string_view head = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(head.size() + 1, text.size()));
  return head;
}

uint64_t number(std::string_view text, int base) {
  uint64_t value = 0;
  if (text.starts_with("0x")) text.remove_prefix(2);
  std::from_chars(text.begin(), text.end(), value, base);
  return value;
}

int call_bpf(bpf_cmd command, bpf_attr& attributes) {
  return static_cast<int>(syscall(SYS_bpf, command, &attributes, sizeof attributes));
}

// Without CAP_SYS_ADMIN this finds nothing.
void add_bpf_functions(std::vector<KernelExtent>& extents) {
  constexpr uint32_t kMaxFunctions = 256;  // The verifier's limit.
  for (bpf_attr next{}; call_bpf(BPF_PROG_GET_NEXT_ID, next) == 0; next.start_id = next.next_id) {
    bpf_attr by_id{};
    by_id.prog_id = next.next_id;
    const UniqueFd program(call_bpf(BPF_PROG_GET_FD_BY_ID, by_id));
    std::array<uint64_t, kMaxFunctions> starts{};
    std::array<uint32_t, kMaxFunctions> sizes{};
    bpf_prog_info info{};
    info.nr_jited_ksyms = info.nr_jited_func_lens = kMaxFunctions;
    info.jited_ksyms = reinterpret_cast<uintptr_t>(starts.data());
    info.jited_func_lens = reinterpret_cast<uintptr_t>(sizes.data());
    bpf_attr query{};
    query.info.bpf_fd = static_cast<uint32_t>(program.get());
    query.info.info_len = sizeof info;
    query.info.info = reinterpret_cast<uintptr_t>(&info);
    if (!program || call_bpf(BPF_OBJ_GET_INFO_BY_FD, query) != 0) continue;
    for (uint32_t i = 0; i < std::min(info.nr_jited_ksyms, kMaxFunctions); ++i) {
      extents.push_back({RuntimeAddress(starts[i]), sizes[i]});
    }
  }
}

// Lower is better. The linker's marks share their addresses with functions, and each system call
// without arguments has one body under three names.
auto alias_rank(std::string_view name) {
  const bool is_mark = name == "_text" || name == "_stext" || name.ends_with("_text_start") ||
                       name.ends_with("_text_end") || name.starts_with("__start_");
  return std::tuple(is_mark, !name.starts_with("__x64_sys_"), name.find_first_not_of('_'),
                    name.size(), name);
}

}  // namespace

KernelSymbols::KernelSymbols(std::string_view kallsyms, std::vector<KernelExtent> extents) {
  parse(kallsyms);
  std::ranges::sort(entries_, [&](const Entry& a, const Entry& b) {
    return a.start != b.start ? a.start < b.start : alias_rank(name(a)) < alias_rank(name(b));
  });
  const auto aliases = std::ranges::unique(entries_, {}, &Entry::start);
  entries_.erase(aliases.begin(), aliases.end());

  extents.push_back({text_start_, text_end_ - text_start_});
  std::ranges::sort(extents, {}, &KernelExtent::start);
  for (size_t i = 0; i < entries_.size(); ++i) {
    Entry& entry = entries_[i];
    entry.end = entry.start + kMaxUnknownSize;
    const auto after = std::ranges::upper_bound(extents, entry.start, {}, &KernelExtent::start);
    if (after != extents.begin() && entry.start - after[-1].start < after[-1].size) {
      entry.end = after[-1].start + after[-1].size;
    }
    if (i + 1 < entries_.size()) entry.end = std::min(entry.end, entries_[i + 1].start);
  }
}

// Each line is "name size users dependents state address".
std::map<std::string, KernelExtent> read_kernel_modules() {
  std::map<std::string, KernelExtent> modules;
  const std::string text = try_read_file("/proc/modules").value_or("");
  for (std::string_view rest = text; !rest.empty();) {
    std::string_view line = take_until(rest, '\n');
    std::array<std::string_view, 6> fields;
    for (std::string_view& field : fields) field = take_until(line, ' ');
    modules[std::string(fields[0])] = {RuntimeAddress(number(fields[5], 16)),
                                       number(fields[1], 10)};
  }
  return modules;
}

std::vector<KernelExtent> read_kernel_extents() {
  std::vector<KernelExtent> extents;
  for (const auto& [name, extent] : read_kernel_modules()) extents.push_back(extent);
  add_bpf_functions(extents);
  return extents;
}

void KernelSymbols::parse(std::string_view kallsyms) {
  for_each_listed_symbol(kallsyms, [&](const ListedSymbol& symbol) {
    const std::string_view name = symbol.name;
    if (symbol.address.value == 0 || name.empty()) return;
    if (name == "_stext") text_start_ = symbol.address;
    if (name == "_etext") text_end_ = symbol.address;
    // The padding before each function has a symbol too, but never runs.
    if (!symbol.is_code() || name.starts_with("__pfx_") || name.starts_with('$')) return;
    if (name == "_etext" || name == "_einittext") return;
    entries_.push_back({symbol.address, symbol.address, static_cast<uint32_t>(names_.size()),
                        static_cast<uint32_t>(name.size())});
    names_ += name;
  });
  text_end_ = std::max(text_start_, text_end_);
}

const KernelSymbols::Entry* KernelSymbols::find(RuntimeAddress address) const {
  const auto after = std::ranges::upper_bound(entries_, address, {}, &Entry::start);
  return after != entries_.begin() && address < after[-1].end ? &after[-1] : nullptr;
}

RuntimeAddress read_kernel_text_start() {
  std::ifstream kallsyms("/proc/kallsyms");
  for (std::string line; std::getline(kallsyms, line);) {
    if (line.ends_with(" _stext")) return RuntimeAddress(std::strtoull(line.c_str(), nullptr, 16));
  }
  return {};
}

std::string running_kernel_build_id() {
  return elf::build_id_in(as_bytes(try_read_file("/sys/kernel/notes").value_or("")));
}

}  // namespace unspool::symbols
