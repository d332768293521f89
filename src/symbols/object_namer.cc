#include "symbols/object_namer.h"

#include "base/text.h"
#include "elf/plt.h"
#include "symbols/demangle.h"
#include "symbols/dwarf/reader.h"
#include "symbols/folding.h"
#include "unwind/call_frame_info.h"
#include "unwind/instructions.h"

namespace unspool::symbols {
namespace {

bool is_in_plt(const elf::File& file, ElfAddress address) {
  return std::ranges::any_of(file.sections(), [&](const elf::Section& section) {
    return address - section.address < section.size &&
           (section.name.starts_with(".plt") || section.name == ".iplt");
  });
}

}  // namespace

ObjectNamer::ObjectNamer(elf::FilePtr file, elf::DebugFiles& debug_files, Log& log)
    : file_(std::move(file)),
      debug_files_(&debug_files),
      log_(&log),
      go_table_(elf::GoTable::read(*file_)) {
  if (!elf::has_dwarf(*file_)) debug_file_ = debug_files.find_debug_file(*file_);
  if (debug_file_) {
    sources_.debug_file = debug_file_->path();
    log.verbose("{}: debug info in {}", printable(file_->path()), printable(debug_file_->path()));
  }
  sources_.has_dwarf = elf::has_dwarf(debug_file_ ? *debug_file_ : *file_);
  sources_.go_functions = go_table_ ? go_table_->size() : 0;
  if (go_table_ && !go_table_->has_inline_trees()) {
    log.warn("inlined calls are missing for {}: it is from a Go whose tables are new to Unspool",
             printable(file_->path()));
  }
  read_symbols();
}

ObjectNamer::~ObjectNamer() = default;

Names ObjectNamer::name(std::span<const ElfAddress> addresses) {
  NamesBuilder builder(addresses.size());
  std::vector<SourceFrame> frames;
  for (const size_t i : ascending_order(addresses)) {
    const std::optional<ElfAddress> start = look_up(addresses[i], frames);
    const Folded* folded = folded_at(addresses[i]);
    if (folded != nullptr) {
      if (!folded->share_lines || frames.empty()) frames.assign(1, {});
      frames.back().name = folded->any_system_name;
      frames.back().shown_as = folded->any_name;
    }
    builder.set(i, frames, start ? std::optional(start->value) : std::nullopt);
    if (folded != nullptr) add_readings(*folded, addresses[i], i, builder);
  }
  return std::move(builder).finish();
}

const ObjectNamer::Folded* ObjectNamer::folded_at(ElfAddress address) {
  const SymbolIndex::Entry* entry = symbols_.find(address);
  if (entry == nullptr || symbols_.aliases_of(*entry).empty()) return nullptr;
  if (!linker_can_fold_) linker_can_fold_ = linker_can_fold(*file_, debug_file_.get());
  const auto [known, is_new] = folded_.try_emplace(entry->start);
  Folded& folded = known->second;
  if (is_new) {
    folded.symbols = folded_functions(symbols_.aliases_of(*entry), *linker_can_fold_);
    std::vector<std::string> system_names;
    for (const elf::Symbol* each : folded.symbols) {
      folded.names.push_back(display_name(each->name));
      system_names.emplace_back(each->name);
    }
    folded.any_name = any_of_names(folded.names);
    folded.any_system_name = any_of_names(system_names);
    folded.share_lines = are_instances_of_one(folded.names);
  }
  return folded.symbols.empty() ? nullptr : &folded;
}

// The lines and inlined calls in the debug info belong to just one of the functions.
void ObjectNamer::add_readings(const Folded& folded, ElfAddress address, size_t index,
                               NamesBuilder& builder) {
  std::vector<SourceFrame> described;
  if (dwarf::Reader* reader = debug_info()) reader->look_up(address, described);
  const std::string owner = described.empty() ? "" : display_name(described.back().name);
  for (size_t i = 0; i < folded.symbols.size(); ++i) {
    const bool is_described = folded.names[i] == owner;
    std::vector<SourceFrame> frames = described;
    if (frames.empty() || !(is_described || folded.share_lines)) frames.assign(1, {});
    frames.back().name = folded.symbols[i]->name;
    frames.back().is_readable = false;
    builder.add_reading(index, frames, is_described);
  }
}

std::string ObjectNamer::callee_at(ElfAddress call) {
  if (const Stub* stub = stub_called_at(call)) return stub->target;
  dwarf::Reader* reader = debug_info();
  return reader != nullptr ? display_name(reader->callee_returning_to(call + 1)) : "";
}

std::optional<Extent> ObjectNamer::extent_at(ElfAddress address) {
  if (const Stub* stub = stub_at(address)) return Extent{stub->start, stub->end, stub->name};
  if (const SymbolIndex::Entry* entry = symbol_at(address)) {
    return Extent{entry->start, entry->end, std::string(entry->symbol->name)};
  }
  if (const auto function = go_table_ ? go_table_->find(address) : std::nullopt) {
    return Extent{function->entry, function->end, std::string(function->name)};
  }
  const std::optional<unwind::AddressRange> range = unwind_range_at(address);
  return range ? std::optional(Extent{range->begin, range->end}) : std::nullopt;
}

std::vector<SourceChecksum> ObjectNamer::checksums_at(ElfAddress address) {
  dwarf::Reader* reader = debug_info();
  return reader != nullptr ? reader->checksums_at(address) : std::vector<SourceChecksum>();
}

const ObjectNamer::Stub* ObjectNamer::stub_called_at(ElfAddress call) {
  const ElfAddress next = call + 1;
  const auto architecture = unwind::architecture_of(*file_);
  const uint64_t size = architecture == unwind::Architecture::arm64 ? 4 : 5;
  const auto found = unwind::trailing_call(architecture, file_->read(next - size, size));
  return found && found->displacement ? stub_at(next + static_cast<uint64_t>(*found->displacement))
                                      : nullptr;
}

std::optional<ElfAddress> ObjectNamer::look_up(ElfAddress address,
                                               std::vector<SourceFrame>& frames) {
  frames.clear();
  if (const Stub* stub = stub_at(address)) {
    frames.push_back({.name = stub->name, .is_readable = true});
    return stub->start;
  }
  if (const std::optional<ElfAddress> entry = look_up_go(address, frames)) return entry;

  if (dwarf::Reader* reader = debug_info()) reader->look_up(address, frames);
  const SymbolIndex::Entry* symbol = symbol_at(address);
  if (symbol == nullptr) {
    if (!frames.empty() && frames.back().name.empty()) frames.clear();
    return unwind_entry_at(address);
  }
  // The symbol is the name that users know, but where the linker has folded identical functions,
  // only a linkage name is sure to belong with the lines.
  SourceFrame& outermost = frames.empty() ? frames.emplace_back() : frames.back();
  if (!is_mangled(outermost.name)) {
    outermost.name = symbol->symbol->name;
    outermost.is_readable = false;
  }
  return symbol->start;
}

std::optional<ElfAddress> ObjectNamer::look_up_go(ElfAddress address,
                                                  std::vector<SourceFrame>& frames) const {
  const std::optional<elf::GoFunction> function =
      go_table_ ? go_table_->find(address) : std::nullopt;
  if (!function) return std::nullopt;
  for (const elf::GoFrame& frame : go_table_->frames_at(*file_, address)) {
    frames.push_back({frame.function, frame.file, frame.line, 0, frame.start_line, true});
  }
  return frames.empty() ? std::nullopt : std::optional(function->entry);
}

dwarf::Reader* ObjectNamer::debug_info() {
  if (!debug_info_ && sources_.has_dwarf) {
    debug_info_ = std::make_unique<dwarf::Reader>(file_, debug_file_ ? debug_file_ : file_,
                                                  *debug_files_, *log_);
  }
  return debug_info_.get();
}

std::optional<ElfAddress> ObjectNamer::address_of(std::string_view symbol) const {
  const elf::Symbol* found = symbols_.find_by_name(symbol);
  return found != nullptr ? std::optional(found->address) : std::nullopt;
}

Sources ObjectNamer::sources() {
  if (dwarf::Reader* reader = debug_info()) {
    sources_.supplement = reader->supplement_path();
    sources_.package = reader->find_package_path();
  }
  return sources_;
}

void ObjectNamer::read_symbols() {
  const auto add_full = [&](const elf::FilePtr& from, const char* source) {
    elf::SymbolTable table = from ? elf::SymbolTable::read_full(*from) : elf::SymbolTable();
    if (table.empty()) return false;
    symbols_.add_full(*from, std::move(table));
    sources_.symbol_tables.emplace_back(source);
    return true;
  };
  if (!add_full(debug_file_, ".symtab") && !add_full(file_, ".symtab")) {
    add_full(elf::read_mini_debug_info(*file_), ".gnu_debugdata");
  }
  if (elf::SymbolTable dynamic = elf::SymbolTable::read_dynamic(*file_); !dynamic.empty()) {
    symbols_.add_dynamic(*file_, std::move(dynamic));
    sources_.symbol_tables.emplace_back(".dynsym");
  }
  symbols_.finish();
  sources_.symbols = symbols_.size();
}

const SymbolIndex::Entry* ObjectNamer::symbol_at(ElfAddress address) {
  const SymbolIndex::Entry* entry = symbols_.find(address);
  if (entry == nullptr || entry->has_size() || entry->start == address) return entry;
  // A symbol without a size may be followed by functions whose symbols were stripped.
  const std::optional<ElfAddress> function = unwind_entry_at(address);
  const bool reaches = function ? *function <= entry->start : !entry->is_exported_only;
  return reaches ? entry : nullptr;
}

const ObjectNamer::Stub* ObjectNamer::stub_at(ElfAddress address) {
  if (!stubs_) {
    if (!is_in_plt(*file_, address)) return nullptr;
    stubs_ = read_stubs();
  }
  const auto after = std::ranges::upper_bound(*stubs_, address, {}, &Stub::start);
  return after != stubs_->begin() && address < after[-1].end ? &after[-1] : nullptr;
}

std::vector<ObjectNamer::Stub> ObjectNamer::read_stubs() const {
  std::vector<Stub> stubs;
  for (elf::PltStub stub : elf::find_plt_stubs(*file_, symbols_.dynamic())) {
    if (stub.target.empty()) {
      const SymbolIndex::Entry* resolver = symbols_.find(stub.resolver);
      if (resolver == nullptr || resolver->start != stub.resolver) continue;
      stub.target = resolver->symbol->name;
    }
    const std::string target = display_name(stub.target);
    stubs.push_back({stub.address, stub.address + stub.size, target + "@plt", target});
  }
  std::ranges::sort(stubs, {}, &Stub::start);
  return stubs;
}

// Only the functions' bounds are kept: their rules take five times the memory.
std::optional<unwind::AddressRange> ObjectNamer::unwind_range_at(ElfAddress address) {
  if (!unwind_ranges_) {
    unwind_ranges_ = unwind::CallFrameInfo(file_, debug_file_.get()).function_ranges();
  }
  const auto found =
      std::ranges::upper_bound(*unwind_ranges_, address, {}, &unwind::AddressRange::end);
  if (found == unwind_ranges_->end() || !found->contains(address)) return std::nullopt;
  return *found;
}

std::optional<ElfAddress> ObjectNamer::unwind_entry_at(ElfAddress address) {
  const std::optional<unwind::AddressRange> function = unwind_range_at(address);
  return function ? std::optional(function->begin) : std::nullopt;
}

}  // namespace unspool::symbols
