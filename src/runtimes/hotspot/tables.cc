#include "runtimes/hotspot/tables.h"

#include <absl/strings/str_split.h>

#include <algorithm>

#include "elf/exports.h"

namespace unspool::runtimes::hotspot {
namespace {

constexpr uint64_t kMostEntries = 8192;  // JDK 25 has about 1,300 options, and fewer of the rest.
constexpr uint64_t kLargestEntry = 128;

// Reads the thousands of names in the tables, which lie close together, with few system calls.
class Names {
 public:
  explicit Names(const Memory& memory) : memory_(memory) {}

  std::string_view at(uint64_t address) {
    constexpr uint64_t kPage = 4096;
    constexpr uint64_t kLongest = 256;
    const auto [page, is_new] = pages_.try_emplace(address / kPage);
    if (is_new) page->second = memory_.bytes(address / kPage * kPage, kPage + kLongest);
    ByteReader reader(page->second);
    reader.seek(address % kPage);
    return reader.c_string();
  }

 private:
  const Memory& memory_;
  absl::flat_hash_map<uint64_t, Bytes> pages_;
};

// Calls `visit` with each entry of an array, which ends at one whose word at `key` is zero.
template <class Visit>
void for_each_entry(const Memory& memory, uint64_t address, uint64_t stride, uint64_t key,
                    const Visit& visit) {
  constexpr uint64_t kEntriesPerRead = 256;
  if (address == 0 || stride == 0 || stride > kLargestEntry) throw unknown_jvm("has no tables");
  Bytes entries;
  for (uint64_t index = 0; index < kMostEntries; ++index) {
    const uint64_t position = index % kEntriesPerRead * stride;
    if (position == 0) entries = memory.bytes(address + (index * stride), kEntriesPerRead * stride);
    const auto word_at = [&](uint64_t offset) {
      return number_at<uint64_t>(entries, position + offset);
    };
    if (word_at(key) == 0) return;
    visit(word_at);
  }
  throw unknown_jvm("has endless tables");
}

}  // namespace

Error unknown_jvm(std::string_view what) {
  return {ErrorKind::unsupported, "its JVM {}, and Unspool knows HotSpot 8 to 18 and 21 to 25",
          what};
}

Tables::Tables(const elf::File& library, uint64_t bias, const Memory& memory) : memory_(memory) {
  // Each table has exported variables that give its address and the layout of its entries.
  const auto exported = [&](std::string_view table, std::string_view part) {
    const auto address = elf::find_export(library, fmt::format("gHotSpotVM{}{}", table, part));
    if (!address) throw unknown_jvm("is not HotSpot");
    return memory.pointer(bias + address->value);
  };
  Names names(memory);

  const uint64_t holder = exported("Struct", "EntryTypeNameOffset");
  const uint64_t field = exported("Struct", "EntryFieldNameOffset");
  const uint64_t is_static = exported("Struct", "EntryIsStaticOffset");
  const uint64_t offset = exported("Struct", "EntryOffsetOffset");
  const uint64_t address = exported("Struct", "EntryAddressOffset");
  for_each_entry(memory, exported("Struct", "s"), exported("Struct", "EntryArrayStride"), field,
                 [&](const auto& word_at) {
                   std::string name(names.at(word_at(holder)));
                   name.append("::").append(names.at(word_at(field)));
                   values_[name] = word_at((word_at(is_static) & 1) != 0 ? address : offset);
                 });

  const uint64_t type = exported("Type", "EntryTypeNameOffset");
  const uint64_t size = exported("Type", "EntrySizeOffset");
  for_each_entry(
      memory, exported("Type", "s"), exported("Type", "EntryArrayStride"), type,
      [&](const auto& word_at) { values_[std::string(names.at(word_at(type)))] = word_at(size); });

  const uint64_t option = get("JVMFlag::_name|Flag::_name");
  const uint64_t value = get("JVMFlag::_addr|Flag::_addr");
  for_each_entry(memory, memory.pointer(get("JVMFlag::flags|Flag::flags")), get("JVMFlag|Flag"),
                 option, [&](const auto& word_at) {
                   options_[std::string(names.at(word_at(option)))] = word_at(value);
                 });
}

std::optional<uint64_t> Tables::find(std::string_view names) const {
  for (const absl::string_view name :
       absl::StrSplit(absl::string_view(names.data(), names.size()), '|')) {
    if (const auto found = values_.find(name); found != values_.end()) return found->second;
  }
  return std::nullopt;
}

bool Tables::is_on(std::string_view option) const {
  const auto found = options_.find(std::string(option));
  return found != options_.end() && memory_.number<uint8_t>(found->second) != 0;
}

int Tables::version() const {
  // Until Java 9, HotSpot had version numbers of its own, and its tables lacked this field.
  const int major = memory_.number<int>(get("Abstract_VM_Version::_vm_major_version"));
  return find("Abstract_VM_Version::_vm_security_version") ? major : major - 17;
}

}  // namespace unspool::runtimes::hotspot
