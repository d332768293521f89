#include "runtimes/hotspot/stubs.h"

#include "base/clock.h"
#include "elf/symbol_table.h"

namespace unspool::runtimes::hotspot {
namespace {

constexpr size_t kMostStubs = 8192;

}  // namespace

Stubs::Stubs(const elf::File& library, uint64_t bias, const Tables& tables, const Memory& memory,
             const abi::hotspot_layout& layout)
    : library_(library),
      bias_(bias),
      memory_(memory),
      layout_(layout),
      version_(tables.version()) {}

CodePtr Stubs::find(uint64_t blob, uint64_t address, uint64_t time) {
  if (const Routine* routine = routine_at(address)) return routine->code;
  if (blobs_.size() >= kMostStubs) blobs_.clear();
  MethodPtr& whole = blobs_[blob];
  if (!whole) {
    std::string name = memory_.c_string(memory_.pointer(blob + layout_.blob_name));
    if (name.empty()) return nullptr;
    whole = std::make_shared<const Method>(std::move(name));
  }
  // Such a blob holds many routines. The JVM makes some of them only once its compilers start.
  if (time >= next_reading_ && whole->at(0).function.starts_with("StubRoutines")) {
    next_reading_ = time + (100 * kMillisecond);
    read_routines();
    if (const Routine* routine = routine_at(address)) return routine->code;
  }
  return whole;
}

const Stubs::Routine* Stubs::routine_at(uint64_t address) const {
  const auto found = routines_.upper_bound(address);
  return found != routines_.end() && found->second.start <= address ? &found->second : nullptr;
}

// The tables don't describe the list, whose entries are StubCodeDescs. A library that has been
// stripped of its symbols leaves the routines with their blobs' names.
void Stubs::read_routines() {
  if (!list_) {
    const elf::SymbolTable symbols = elf::SymbolTable::read_full(library_);
    const elf::Symbol* symbol = symbols.find("_ZN12StubCodeDesc5_listE");
    list_ = symbol != nullptr ? bias_ + symbol->address.value : 0;
  }
  constexpr size_t kNext = 0;
  constexpr size_t kName = 16;
  const size_t start = version_ == 8 ? 32 : 24;
  const size_t end = start + sizeof(uint64_t);
  uint64_t next = memory_.pointer(*list_);
  for (size_t count = 0; next != 0 && count < kMostStubs; ++count) {
    const Bytes entry = memory_.bytes(next, end + sizeof(uint64_t));
    const auto word = [&](size_t offset) { return number_at<uint64_t>(entry, offset); };
    next = word(kNext);
    const bool is_code = word(start) < word(end) && word(start) >= layout_.code_start &&
                         word(end) <= layout_.code_start + layout_.code_size;
    if (!is_code || routines_.contains(word(end)) || routines_.size() >= kMostStubs) continue;
    std::string name = memory_.c_string(word(kName));
    if (!name.empty())
      routines_[word(end)] = {word(start), std::make_shared<const Method>(std::move(name))};
  }
}

}  // namespace unspool::runtimes::hotspot
