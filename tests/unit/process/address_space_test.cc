#include "process/address_space.h"

#include <gtest/gtest.h>

#include <array>
#include <random>

namespace unspool::process {
namespace {

constexpr uint64_t kPage = 4096;
constexpr uint64_t kPages = 48;

// The obvious model: what each page holds.
struct Page {
  bool mapped = false;
  const MappedFile* file = nullptr;
  uint64_t address = 0;

  bool operator==(const Page&) const = default;
};
using Pages = std::array<Page, kPages>;

Page page_in(const Mapping* mapping, uint64_t page) {
  if (mapping == nullptr) return {};
  const ElfAddress address = mapping->address_of(RuntimeAddress(page * kPage));
  return {true, mapping->file.get(), mapping->file ? address.value : 0};
}

TEST(AddressSpace, AgreesWithAPageByPageModel) {
  const std::array<MappedFilePtr, 3> files{nullptr,
                                           std::make_shared<MappedFile>(FileIdentity{1, 1}, "a"),
                                           std::make_shared<MappedFile>(FileIdentity{1, 2}, "b")};
  std::mt19937_64 random(1);
  AddressSpace space;
  Pages model;
  for (Version version = 1; version < 5000; ++version) {
    const uint64_t first = random() % kPages;
    const uint64_t last = std::min(kPages, first + 1 + (random() % 8));
    const Mapping mapping{RuntimeAddress(first * kPage), RuntimeAddress(last * kPage),
                          files.at(random() % files.size()),
                          ElfAddress((first + (random() % 2)) * kPage), version};
    const bool unmaps = random() % 3 == 0;
    const auto change = unmaps ? space.unmap(mapping.start, mapping.end) : space.map(mapping);

    for (uint64_t page = first; page < last; ++page) {
      const Page now = page_in(unmaps ? nullptr : &mapping, page);
      // The kernel's view must be withdrawn whenever code that it knew has gone.
      if (model.at(page).mapped && model.at(page) != now) {
        ASSERT_EQ(change, AddressSpace::Change::replaced);
      }
      model.at(page) = now;
    }
    for (uint64_t page = 0; page < kPages; ++page) {
      ASSERT_EQ(page_in(space.find(RuntimeAddress((page * kPage) + 7)), page), model.at(page));
    }
  }
}

}  // namespace
}  // namespace unspool::process
