#include "runtimes/hotspot/counters.h"

#include "base/units.h"

namespace unspool::runtimes::hotspot {

std::optional<uint64_t> find_counter(const Tables& tables, const Memory& memory,
                                     std::string_view name) {
  constexpr size_t kSearched = 64 * kKiB;
  const uint64_t start = memory.pointer(tables.get("PerfMemory::_prologue"));
  const Bytes counters = memory.bytes(start, kSearched);
  const auto field = [&](uint64_t base, std::string_view which) {
    return number_at<uint32_t>(counters, base + tables.get(which));
  };
  uint64_t entry = field(0, "PerfDataPrologue::entry_offset");
  while (const uint32_t length = field(entry, "PerfDataEntry::entry_length")) {
    ByteReader reader(counters);
    reader.seek(entry + field(entry, "PerfDataEntry::name_offset"));
    if (reader.c_string() == name)
      return start + entry + field(entry, "PerfDataEntry::data_offset");
    entry += length;
  }
  return std::nullopt;
}

}  // namespace unspool::runtimes::hotspot
