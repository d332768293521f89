#include "unwind/call_frame_info.h"

#include <elf.h>

#include <algorithm>

#include "elf/symbol_table.h"
#include "unwind/frame_section.h"
#include "unwind/go_rules.h"
#include "unwind/inferred_rules.h"
#include "unwind/v8_builtins.h"

namespace unspool::unwind {

// Later sources usually add only a few functions. Spare capacity lets them do so without a copy of
// all the others.
constexpr size_t kRoomForLaterSources = 64;

Architecture architecture_of(const elf::File& file) {
  return file.machine() == EM_AARCH64 ? Architecture::arm64 : Architecture::x86_64;
}

CallFrameInfo::CallFrameInfo(elf::FilePtr file, const elf::File* debug_file)
    : file_(std::move(file)), architecture_(architecture_of(*file_)) {
  if (!file_->is_64_bit() || (file_->machine() != EM_X86_64 && file_->machine() != EM_AARCH64)) {
    return;
  }
  add(GoRules::of(*file_, architecture_));
  add(FrameSection::eh_frame_of(*file_));
  add(FrameSection::debug_frame_of(*file_));
  if (debug_file != nullptr) add(FrameSection::debug_frame_of(*debug_file));
  add(std::make_unique<InferredRules>(*file_, architecture_, short_gaps()));
  if (const AddressRange gap = longest_gap(); V8Builtins::fill(*file_, gap)) {
    v8_builtins_ = gap;
    add(std::make_unique<V8Builtins>(gap, architecture_));
  }
}

// Returns the gaps between described functions that are longer than padding, and short enough to be
// a few functions of assembly.
std::vector<AddressRange> CallFrameInfo::short_gaps() const {
  constexpr uint64_t kShortest = 56;
  constexpr uint64_t kLongest = 4096;
  constexpr size_t kMostGaps = 256;
  std::vector<AddressRange> gaps;
  for (size_t next = 1; next <= functions_.size() && gaps.size() < kMostGaps; ++next) {
    const ElfAddress begin = functions_[next - 1].range.end;
    // The code that is linked last has no function after it to bound its gap.
    const AddressRange gap = next < functions_.size()
                                 ? AddressRange{begin, functions_[next].range.begin}
                                 : gap_at(begin);
    if (gap.size() >= kShortest && gap.size() <= kLongest) gaps.push_back(gap);
  }
  return gaps;
}

AddressRange CallFrameInfo::longest_gap() const {
  AddressRange longest;
  for (size_t next = 1; next < functions_.size(); ++next) {
    const AddressRange gap{functions_[next - 1].range.end, functions_[next].range.begin};
    if (gap.size() > longest.size() && file_->segment_at(gap.begin) == file_->segment_at(gap.end)) {
      longest = gap;
    }
  }
  return longest;
}

void CallFrameInfo::add(std::unique_ptr<RuleSource> source) {
  if (!source) return;
  std::vector<RuleSource::Function> candidates = source->functions();
  const auto by_address = [](const auto& function) { return function.range.begin; };
  if (!std::ranges::is_sorted(candidates, {}, by_address)) {
    std::ranges::stable_sort(candidates, {}, by_address);
  }

  std::vector<Function> added;
  added.reserve(candidates.size() + kRoomForLaterSources);
  for (auto [range, handle] : candidates) {
    // Entries for functions that the linker discarded point at zero, or nowhere.
    const elf::Segment* segment = file_->segment_at(range.end - 1);
    if (range.begin.value == 0 || segment == nullptr || !(segment->flags & PF_X)) continue;
    range.begin = std::max(range.begin, segment->address);
    if (!added.empty()) range.begin = std::max(range.begin, added.back().range.end);
    if (const auto next = first_after(range.begin); next != functions_.end()) {
      range.end = std::min(range.end, next->range.begin);
    }
    if (range.begin < range.end) {
      added.push_back({range, handle, static_cast<uint32_t>(sources_.size())});
    }
  }
  if (added.empty()) return;
  if (added.size() > functions_.size()) std::swap(added, functions_);
  const auto middle = functions_.insert(functions_.end(), added.begin(), added.end());
  std::ranges::inplace_merge(functions_, middle, {}, by_address);
  sources_.push_back(std::move(source));
}

std::vector<CallFrameInfo::Function>::const_iterator CallFrameInfo::first_after(
    ElfAddress address) const {
  return std::ranges::upper_bound(functions_, address, {},
                                  [](const Function& function) { return function.range.end; });
}

size_t CallFrameInfo::bytes() const {
  // This allows for each source's lookup tables, and for the headers of the file that we keep open.
  constexpr size_t kFixedBytes = 8192;
  size_t total = kFixedBytes + (functions_.size() * sizeof(Function));
  for (const auto& source : sources_) total += source->bytes();
  return total;
}

std::optional<AddressRange> CallFrameInfo::function_at(ElfAddress address) const {
  const auto function = first_after(address);
  if (function == functions_.end() || !function->range.contains(address)) return std::nullopt;
  return function->range;
}

std::vector<AddressRange> CallFrameInfo::function_ranges() const {
  std::vector<AddressRange> ranges(functions_.size());
  std::ranges::transform(functions_, ranges.begin(), &Function::range);
  return ranges;
}

bool CallFrameInfo::exports_function_at(ElfAddress address) const {
  std::call_once(exports_->is_read, [this] {
    for (const elf::Symbol& symbol : elf::SymbolTable::read_dynamic(*file_)) {
      if (symbol.is_function()) exports_->starts.push_back(symbol.address);
    }
    std::ranges::sort(exports_->starts);
  });
  return std::ranges::binary_search(exports_->starts, address);
}

AddressRange CallFrameInfo::gap_at(ElfAddress address) const {
  AddressRange gap{address, address + 1};
  if (const elf::Segment* segment = file_->segment_at(address)) {
    gap = {segment->address, segment->address + segment->file_size};
  }
  for (const elf::Section& section : file_->sections()) {
    const AddressRange range{section.address, section.address + section.size};
    if ((section.flags & SHF_EXECINSTR) && range.contains(address)) gap = range;
  }
  const auto next = first_after(address);
  if (next != functions_.end()) gap.end = std::min(gap.end, next->range.begin);
  if (next != functions_.begin()) gap.begin = std::max(gap.begin, std::prev(next)->range.end);
  return gap;
}

std::optional<FrameRules> CallFrameInfo::rules_at(ElfAddress address) const {
  const auto function = first_after(address);
  if (function == functions_.end() || !function->range.contains(address)) return std::nullopt;
  std::optional<FrameRules> found;
  sources_[function->source]->visit_rows(function->handle,
                                         [&](AddressRange row, const FrameRules& rules) {
                                           if (row.contains(address)) found = rules;
                                           return row.end <= address;
                                         });
  return found;
}

void CallFrameInfo::visit_rows(RowVisitor visit) const {
  bool wanted = true;
  for (auto function = functions_.begin(); wanted && function != functions_.end(); ++function) {
    const auto visit_own_part = [&](AddressRange row, const FrameRules& rules) {
      row.begin = std::max(row.begin, function->range.begin);
      row.end = std::min(row.end, function->range.end);
      if (row.begin < row.end) wanted = visit(row, rules);
      return wanted;
    };
    sources_[function->source]->visit_rows(function->handle, visit_own_part);
  }
}

}  // namespace unspool::unwind
