#include "symbols/kernel_namer.h"

#include <algorithm>
#include <deque>

#include "base/clock.h"
#include "base/error.h"

namespace unspool::symbols {
namespace {

// Not every change shows in the extents: we may lack the right to list BPF programs.
constexpr uint64_t kMaxAge = 5 * kSecond;

}  // namespace

KernelNamer::KernelNamer(const std::string& vmlinux, elf::DebugFiles& debug_files, Log& log)
    : debug_files_(&debug_files), log_(&log) {
  if (vmlinux.empty()) return;
  constexpr const char* kRemedy =
      "--vmlinux takes the uncompressed kernel with its debug info, such as "
      "/usr/lib/debug/boot/vmlinux-VERSION";
  try {
    vmlinux_ = load(elf::File::open(vmlinux));
  } catch (const Error& error) {
    throw error.with_remedy(kRemedy);
  }
  if (!vmlinux_) {
    throw Error(ErrorKind::bad_input, "{} has no symbol _stext", vmlinux).with_remedy(kRemedy);
  }
}

Names KernelNamer::name(std::span<const RuntimeAddress> addresses) {
  if (addresses.empty()) return {};
  // Placing a vmlinux file takes the address of _stext, which only kallsyms has.
  if (!vmlinux_ && !lookup_ && !read_at_ns_) lookup_ = KernelLookup::load();
  if (lookup_) return name_by_asking(addresses);

  // Modules and BPF programs come and go.
  const auto is_in_image = [&](RuntimeAddress address) { return symbols_.is_in_image(address); };
  if (!read_at_ns_ || (!std::ranges::all_of(addresses, is_in_image) && are_stale())) read_symbols();

  Vmlinux* vmlinux = vmlinux_ ? vmlinux_for(running_kernel_build_id()) : nullptr;
  NamesBuilder builder(addresses.size());
  std::vector<SourceFrame> frames;
  for (const size_t i : ascending_order(addresses)) {
    frames.clear();
    const KernelSymbols::Entry* entry = symbols_.find(addresses[i]);
    if (entry == nullptr) continue;
    if (vmlinux != nullptr && is_in_image(addresses[i])) {
      vmlinux->namer->look_up(vmlinux->text_start + (addresses[i] - symbols_.text_start()), frames);
    }
    if (frames.empty()) frames.emplace_back();
    frames.back().name = symbols_.name(*entry);
    frames.back().is_readable = false;
    builder.set(i, frames, entry->start.value);
  }
  return std::move(builder).finish();
}

Names KernelNamer::name_by_asking(std::span<const RuntimeAddress> addresses) const {
  NamesBuilder builder(addresses.size());
  std::vector<SourceFrame> frames(1);
  std::deque<std::string> names;  // The builder refers to them.
  for (size_t i = 0; i < addresses.size(); ++i) {
    std::optional<KernelLookup::Symbol> symbol = lookup_->find(addresses[i]);
    if (!symbol) continue;
    frames.back().name = names.emplace_back(std::move(symbol->name));
    builder.set(i, frames, symbol->start.value);
  }
  return std::move(builder).finish();
}

std::optional<Names> KernelNamer::name_offsets(const std::string& build_id,
                                               std::span<const uint64_t> offsets) {
  if (build_id.empty()) return std::nullopt;
  Vmlinux* vmlinux = vmlinux_for(build_id);
  std::optional<Vmlinux> found;
  if (vmlinux == nullptr && build_id == running_kernel_build_id()) {
    // Reading all of kallsyms is slow, so it is done only for its warning of hidden addresses.
    const RuntimeAddress text_start = read_kernel_text_start();
    if (text_start.value != 0 || image()) {
      std::vector<RuntimeAddress> addresses;
      for (const uint64_t offset : offsets) addresses.push_back(text_start + offset);
      return name(addresses);
    }
  }
  if (vmlinux == nullptr) {
    found = load(debug_files_->find_object("/boot/vmlinux", build_id));
    if (!found) return std::nullopt;
    vmlinux = &*found;
  }
  std::vector<ElfAddress> addresses;
  for (const uint64_t offset : offsets) addresses.push_back(vmlinux->text_start + offset);
  return vmlinux->namer->name(addresses);
}

std::vector<uint64_t> KernelNamer::offsets_of(std::span<const RuntimeAddress> addresses) {
  if (!text_start_) text_start_ = read_kernel_text_start();
  if (!lookup_ && !read_at_ns_) read_symbols();
  const auto is_in_image = [&](RuntimeAddress address) {
    if (read_at_ns_) return symbols_.is_in_image(address);
    const std::optional<KernelLookup::Symbol> symbol = lookup_->find(address);
    return symbol && symbol->is_in_image && address >= *text_start_;
  };
  std::vector<uint64_t> offsets;
  offsets.reserve(addresses.size());
  for (const RuntimeAddress address : addresses) {
    offsets.push_back(text_start_->value != 0 && is_in_image(address) ? address - *text_start_ : 0);
  }
  return offsets;
}

std::optional<KernelImage> KernelNamer::image() {
  if (!read_at_ns_) read_symbols();
  if (symbols_.empty()) return std::nullopt;
  return KernelImage{running_kernel_build_id(), symbols_.text_start(), symbols_.text_end()};
}

std::optional<KernelNamer::Vmlinux> KernelNamer::load(const elf::FilePtr& file) {
  if (!file) return std::nullopt;
  auto namer = std::make_unique<ObjectNamer>(file, *debug_files_, *log_);
  const std::optional<ElfAddress> text_start = namer->address_of("_stext");
  if (!text_start) return std::nullopt;
  return Vmlinux{file, std::move(namer), *text_start};
}

KernelNamer::Vmlinux* KernelNamer::vmlinux_for(const std::string& build_id) {
  if (!vmlinux_) return nullptr;
  if (vmlinux_->file->build_id() == build_id) return &*vmlinux_;
  log_->warn("ignoring {}: it is from another build than the kernel, whose build ID is {}",
             vmlinux_->file->path(), build_id.empty() ? "unknown" : build_id);
  return nullptr;
}

bool KernelNamer::are_stale() const {
  if (symbols_.empty()) return false;
  return monotonic_ns() - read_at_ns_.value_or(0) > kMaxAge || read_kernel_extents() != extents_;
}

void KernelNamer::read_symbols() {
  extents_ = read_kernel_extents();
  symbols_ = KernelSymbols(try_read_file("/proc/kallsyms").value_or(""), extents_);
  read_at_ns_ = monotonic_ns();
  if (symbols_.empty()) {
    log_->warn(
        "kernel frames have no names, because /proc/kallsyms hides its addresses; run with "
        "CAP_SYSLOG and with kernel.kptr_restrict below 2");
  }
}

}  // namespace unspool::symbols
