#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/address.h"
#include "base/byte_reader.h"
#include "base/file.h"
#include "base/unique_fd.h"

namespace unspool::elf {

struct Segment {
  uint32_t type = 0;   // PT_*
  uint32_t flags = 0;  // PF_*
  FileOffset offset;
  ElfAddress address;
  uint64_t file_size = 0;
  uint64_t memory_size = 0;
  uint64_t alignment = 0;
};

struct Section {
  std::string name;
  uint32_t type = 0;   // SHT_*
  uint64_t flags = 0;  // SHF_*
  uint32_t link = 0;
  FileOffset offset;
  ElfAddress address;
  uint64_t size = 0;  // As stored, if it is compressed.
  uint64_t alignment = 0;

  bool is_compressed() const;
};

// The text at `offset` in a string table; empty if that is outside it.
std::string_view string_at(ByteSpan table, uint64_t offset, size_t max_length = SIZE_MAX);

// Where a file was found, which is where its debug files are looked for.
struct Origin {
  std::string path;                      // As the process that mapped it spells it.
  std::shared_ptr<const UniqueFd> root;  // That process's root folder; null if it is ours.
};

// An open object file. It is read with pread and never mapped, so one that shrinks under us gives
// short reads instead of SIGBUS. Immutable, and so shared between threads.
class File {
 public:
  // The most that one read gives, also after decompression.
  static constexpr uint64_t kMaxRead = uint64_t{4} << 30;

  // Each throws Error if the file is not ELF.
  File(UniqueFd fd, Origin origin);
  static std::shared_ptr<const File> open(const std::string& path);
  static std::shared_ptr<const File> from_memory(ByteSpan image, const std::string& name);

  int fd() const { return fd_.get(); }
  uint64_t size() const { return size_; }
  const Origin& origin() const { return origin_; }
  const std::string& path() const { return origin_.path; }

  uint16_t machine() const { return machine_; }  // EM_*
  uint16_t type() const { return type_; }        // ET_*
  bool is_64_bit() const { return is_64_bit_; }
  ElfAddress entry() const { return entry_; }
  // The GNU build ID in lowercase hex; empty if there is none.
  const std::string& build_id() const { return build_id_; }

  std::span<const Segment> segments() const { return segments_; }
  std::span<const Section> sections() const { return sections_; }
  const Segment* find_segment(uint32_t type) const;
  // Null if there is no such section, or it has no bytes in this file. ".debug_x" also finds
  // ".zdebug_x".
  const Section* find_section(std::string_view name) const;
  // The loadable segment whose file-backed part holds `address`.
  const Segment* segment_at(ElfAddress address) const;

  std::optional<FileOffset> offset_of(ElfAddress address) const;
  // The address that an executable mapping starting at `offset` begins with.
  std::optional<ElfAddress> address_of_mapping(FileOffset offset, uint64_t size) const;

  bool holds(FileOffset offset, uint64_t size) const {
    return offset.value <= size_ && size <= size_ - offset.value;
  }

  // Each gives no bytes if the range is not wholly in the file.
  Bytes read(FileOffset offset, uint64_t size) const;
  Bytes read(ElfAddress address, uint64_t size) const;
  // Decompressed, if need be.
  Bytes read(const Section& section) const;

  template <class T>
  std::vector<T> read_array(FileOffset offset, uint64_t count) const {
    if (count > max_read_ / sizeof(T) || !holds(offset, count * sizeof(T))) return {};
    std::vector<T> values(count);
    const std::span out(reinterpret_cast<uint8_t*>(values.data()), count * sizeof(T));
    if (!read_exactly(fd(), offset.value, out)) values.clear();
    return values;
  }

 private:
  void read_headers();
  template <class Header, class SegmentHeader, class SectionHeader>
  void read_headers_as();

  UniqueFd fd_;
  Origin origin_;
  uint64_t size_ = 0;
  uint64_t max_read_ = kMaxRead;
  uint16_t machine_ = 0;
  uint16_t type_ = 0;
  bool is_64_bit_ = false;
  ElfAddress entry_;
  std::string build_id_;
  std::vector<Segment> segments_;
  std::vector<Section> sections_;
};

using FilePtr = std::shared_ptr<const File>;

}  // namespace unspool::elf
