#include "runtimes/dotnet/image.h"

#include <libdeflate.h>

#include <algorithm>
#include <memory>

#include "base/units.h"

namespace unspool::runtimes::dotnet {
namespace {

constexpr size_t kDebugDirectory = 6;
constexpr size_t kManagedDirectory = 14;
constexpr size_t kLargestEmbeddedPdb = 64 * kMiB;

struct DebugEntry {
  uint32_t flags, stamp, version, type, size, address, offset;
};

// It is stored as "MPDB", its size, and its deflated bytes.
Bytes unpack_pdb(ByteSpan packed) {
  const size_t size = number_at<uint32_t>(packed, 4);
  if (packed.size() < 8 || size > kLargestEmbeddedPdb) return {};
  const std::unique_ptr<libdeflate_decompressor, decltype(&libdeflate_free_decompressor)> inflater(
      libdeflate_alloc_decompressor(), libdeflate_free_decompressor);
  Bytes pdb(size);
  const ByteSpan deflated = packed.subspan(8);
  const bool is_whole =
      libdeflate_deflate_decompress(inflater.get(), deflated.data(), deflated.size(), pdb.data(),
                                    size, nullptr) == LIBDEFLATE_SUCCESS;
  return is_whole ? pdb : Bytes();
}

}  // namespace

Image::Image(uint64_t base, Memory memory)
    : base_(base),
      memory_(memory),
      headers_(memory.bytes(base, kKiB)),
      pe_header_(number_at<uint32_t>(headers_, 0x3c)) {}

std::optional<Image> Image::at(uint64_t base, Memory memory) {
  Image image(base, memory);
  if (!as_text(image.headers_).starts_with("MZ")) return std::nullopt;
  const auto has_metadata = [&] {
    image.managed_header_ = image.source_of(image.directory(kManagedDirectory))(0, 72);
    return as_text(image.metadata()(0, 4)) == "BSJB";
  };
  if (has_metadata()) return image;

  ByteReader reader(image.headers_);
  reader.seek(image.pe_header_ + 24 + number_at<uint16_t>(image.headers_, image.pe_header_ + 20));
  for (auto count = number_at<uint16_t>(image.headers_, image.pe_header_ + 6);
       count > 0 && reader.ok(); --count) {
    image.stored_sections_.push_back(reader.read<Section>());
  }
  return has_metadata() ? std::optional(image) : std::nullopt;
}

bool Image::is_loaded() const { return memory_.bytes(base_, headers_.size()) == headers_; }

Image::Directory Image::directory(size_t index) const {
  constexpr uint16_t kIs64Bit = 0x20b;
  const bool is_64_bit = number_at<uint16_t>(headers_, pe_header_ + 24) == kIs64Bit;
  return number_at<Directory>(headers_, pe_header_ + (is_64_bit ? 136 : 120) + (8 * index));
}

Source Image::source_of(Directory directory) const {
  uint64_t start = base_ + directory.address;
  for (const Section& section : stored_sections_) {
    const uint32_t inside = directory.address - section.address;
    if (inside < section.stored_size) start = base_ + section.offset + inside;
  }
  return [memory = memory_, start, end = uint64_t{directory.size}](uint64_t offset, size_t size) {
    return offset < end ? memory.bytes(start + offset, std::min(size, end - offset)) : Bytes();
  };
}

Source Image::metadata() const { return source_of(number_at<Directory>(managed_header_, 8)); }

std::optional<Image::Pdb> Image::pdb() const {
  constexpr uint32_t kCodeView = 2;
  constexpr uint32_t kEmbedded = 17;
  constexpr uint32_t kPortable = 0x504d;
  const Bytes entries = source_of(directory(kDebugDirectory))(0, kKiB);
  std::optional<Pdb> pdb;
  for (ByteReader reader(entries); !reader.at_end();) {
    const auto entry = reader.read<DebugEntry>();
    const Source data = source_of({entry.address, entry.size});
    if (entry.type == kEmbedded && pdb && pdb->embedded.empty()) {
      pdb->embedded = unpack_pdb(data(0, kLargestEmbeddedPdb));
    } else if (entry.type == kCodeView && entry.version >> 16 == kPortable && !pdb) {
      // This is "RSDS", the first 16 bytes of the id, an age, and the path where it was built.
      const Bytes record = data(0, 4 * kKiB);
      pdb = Pdb{number_at<PdbId>(record, 4)};
      std::memcpy(&pdb->id[16], &entry.stamp, sizeof entry.stamp);
      ByteReader rest(record);
      rest.skip(24);
      const std::string_view path = rest.c_string();
      pdb->name = path.substr(path.find_last_of("/\\") + 1);
    }
  }
  return pdb;
}

Source Image::ready_to_run_section(uint32_t type) const {
  const Bytes header = source_of(number_at<Directory>(managed_header_, 64))(0, 4 * kKiB);
  ByteReader reader(header);
  for (reader.skip(16); !reader.at_end();) {
    const auto found = reader.read<uint32_t>();
    const auto section = reader.read<Directory>();
    if (found == type) return source_of(section);
  }
  return source_of({});
}

}  // namespace unspool::runtimes::dotnet
