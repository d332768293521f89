#include "elf/file.h"

#include <elf.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include <algorithm>

#include "base/error.h"
#include "base/file.h"
#include "base/large_buffer.h"
#include "base/units.h"
#include "elf/compression.h"
#include "elf/notes.h"

namespace unspool::elf {
namespace {

constexpr uint64_t kMaxSections = 1 << 20;
constexpr uint64_t kMaxSectionName = 128;
constexpr std::string_view kOldCompressedPrefix = ".zdebug_";

}  // namespace

std::string_view string_at(ByteSpan table, uint64_t offset, size_t max_length) {
  if (offset >= table.size()) return {};
  const std::string_view rest = as_text(table).substr(offset, max_length);
  return rest.substr(0, rest.find('\0'));
}

bool Section::is_compressed() const {
  return (flags & SHF_COMPRESSED) || name.starts_with(kOldCompressedPrefix);
}

File::File(UniqueFd fd, Origin origin) : fd_(std::move(fd)), origin_(std::move(origin)) {
  struct stat status{};
  if (fstat(fd_.get(), &status) != 0) throw Error::from_errno("can't read {}", path());
  size_ = static_cast<uint64_t>(status.st_size);
  // A sparse file costs its owner nothing, but reading its holes would fill our memory. The factor
  // allows for file systems that compress; some others report no blocks at all.
  constexpr uint64_t kBytesPerBlock = 512 * uint64_t{64};
  if (status.st_blocks > 0) {
    max_read_ =
        std::clamp(static_cast<uint64_t>(status.st_blocks) * kBytesPerBlock, 64 * kMiB, kMaxRead);
  }
  read_headers();
}

FilePtr File::open(const std::string& path) {
  return std::make_shared<const File>(open_regular_file(path), Origin{.path = path});
}

FilePtr File::from_memory(ByteSpan image, const std::string& name) {
  UniqueFd fd(memfd_create("unspool-image", MFD_CLOEXEC));
  if (!fd) throw Error::from_errno("can't hold {} in memory", name);
  write_all(fd.get(), as_text(image), name);
  return std::make_shared<const File>(std::move(fd), Origin{.path = name});
}

void File::read_headers() {
  const Bytes identity = read(FileOffset(0), EI_NIDENT);
  if (!as_text(identity).starts_with(ELFMAG)) {
    throw Error(ErrorKind::bad_input, "{} is not an ELF file", path());
  }
  if (identity[EI_DATA] != ELFDATA2LSB) {
    throw Error(ErrorKind::unsupported, "{} is not a little-endian ELF file", path());
  }
  // The kernel runs a file whatever its class byte says, so only a plain 32-bit one counts as such.
  is_64_bit_ = identity[EI_CLASS] != ELFCLASS32;
  if (is_64_bit_) {
    read_headers_as<Elf64_Ehdr, Elf64_Phdr, Elf64_Shdr>();
  } else {
    read_headers_as<Elf32_Ehdr, Elf32_Phdr, Elf32_Shdr>();
  }
  build_id_ = find_build_id(*this);
}

template <class Header, class SegmentHeader, class SectionHeader>
void File::read_headers_as() {
  const std::vector<Header> headers = read_array<Header>(FileOffset(0), 1);
  if (headers.empty())
    throw Error(ErrorKind::bad_input, "{} is cut off inside its ELF header", path());
  const Header& header = headers.front();
  machine_ = header.e_machine;
  type_ = header.e_type;
  entry_ = ElfAddress(header.e_entry);

  for (const auto& segment :
       read_array<SegmentHeader>(FileOffset(header.e_phoff), header.e_phnum)) {
    segments_.push_back({segment.p_type, segment.p_flags, FileOffset(segment.p_offset),
                         ElfAddress(segment.p_vaddr), segment.p_filesz, segment.p_memsz,
                         segment.p_align});
  }

  // A program runs without its section headers, so damaged ones only count as missing.
  const FileOffset table(header.e_shoff);
  const std::vector<SectionHeader> first = read_array<SectionHeader>(table, 1);
  if (header.e_shoff == 0 || first.empty()) return;
  const uint64_t count = header.e_shnum != 0 ? header.e_shnum : first[0].sh_size;
  const uint64_t names_at = header.e_shstrndx != SHN_XINDEX ? header.e_shstrndx : first[0].sh_link;
  if (count > kMaxSections) return;
  const std::vector<SectionHeader> sections = read_array<SectionHeader>(table, count);
  Bytes names;
  if (names_at < sections.size() && sections[names_at].sh_size <= kMaxSections * kMaxSectionName) {
    names = read(FileOffset(sections[names_at].sh_offset), sections[names_at].sh_size);
  }
  for (const SectionHeader& section : sections) {
    sections_.push_back({std::string(string_at(names, section.sh_name, kMaxSectionName)),
                         section.sh_type, section.sh_flags, section.sh_link,
                         FileOffset(section.sh_offset), ElfAddress(section.sh_addr),
                         section.sh_size, section.sh_addralign});
  }
}

const Segment* File::find_segment(uint32_t type) const {
  const auto found = std::ranges::find(segments_, type, &Segment::type);
  return found == segments_.end() ? nullptr : &*found;
}

const Section* File::find_section(std::string_view name) const {
  auto found = std::ranges::find(sections_, name, &Section::name);
  if (found == sections_.end() && name.starts_with(".debug_")) {
    found = std::ranges::find(sections_, fmt::format(".z{}", name.substr(1)), &Section::name);
  }
  return found == sections_.end() || found->type == SHT_NOBITS ? nullptr : &*found;
}

const Segment* File::segment_at(ElfAddress address) const {
  for (const Segment& segment : segments_) {
    if (segment.type == PT_LOAD && address - segment.address < segment.file_size) return &segment;
  }
  return nullptr;
}

std::optional<FileOffset> File::offset_of(ElfAddress address) const {
  const Segment* segment = segment_at(address);
  if (segment == nullptr) return std::nullopt;
  return segment->offset + (address - segment->address);
}

std::optional<ElfAddress> File::address_of_mapping(FileOffset offset, uint64_t size) const {
  // Mappings are rounded to pages, and lld lets segments share a page of the file, so the range
  // may begin in another segment: only an executable one can be meant.
  for (const Segment& segment : segments_) {
    if (segment.type == PT_LOAD && (segment.flags & PF_X) && segment.offset < offset + size &&
        offset < segment.offset + segment.file_size) {
      return segment.address + (offset - segment.offset);
    }
  }
  return std::nullopt;
}

Bytes File::read(FileOffset offset, uint64_t size) const {
  if (!holds(offset, size) || size > max_read_) return {};
  Bytes bytes = bytes_to_fill(size);
  if (!read_exactly(fd(), offset.value, bytes)) return {};
  return bytes;
}

Bytes File::read(ElfAddress address, uint64_t size) const {
  const std::optional<FileOffset> offset = offset_of(address);
  return offset ? read(*offset, size) : Bytes();
}

Bytes File::read(const Section& section) const {
  if (section.type == SHT_NOBITS) return {};
  Bytes stored = read(section.offset, section.size);
  if (section.flags & SHF_COMPRESSED) return decompress_section(stored, is_64_bit_);
  if (section.is_compressed()) return decompress_zdebug(stored);
  return stored;
}

}  // namespace unspool::elf
