#include "elf/file.h"

#include <gelf.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include <algorithm>

#include "base/error.h"
#include "base/file.h"

namespace unspool::elf {

File::File(UniqueFd fd, Origin origin) : fd_(std::move(fd)), origin_(std::move(origin)) {
  struct stat status{};
  if (fstat(fd_.get(), &status) != 0) throw Error::from_errno("can't read {}", path());
  size_ = static_cast<uint64_t>(status.st_size);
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
  elf_version(EV_CURRENT);
  const std::unique_ptr<Elf, int (*)(Elf*)> elf(elf_begin(fd(), ELF_C_READ, nullptr), elf_end);
  GElf_Ehdr header;
  if (!elf || gelf_getehdr(elf.get(), &header) == nullptr) {
    throw Error(ErrorKind::bad_input, "{} is not an ELF file", path());
  }
  machine_ = header.e_machine;
  type_ = header.e_type;
  is_64_bit_ = header.e_ident[EI_CLASS] == ELFCLASS64;
  entry_ = ElfAddress(header.e_entry);

  GElf_Phdr segment;
  for (int i = 0; gelf_getphdr(elf.get(), i, &segment) != nullptr; ++i) {
    segments_.push_back({segment.p_type, segment.p_flags, FileOffset(segment.p_offset),
                         ElfAddress(segment.p_vaddr), segment.p_filesz, segment.p_memsz});
  }

  size_t names = 0;
  if (elf_getshdrstrndx(elf.get(), &names) != 0) return;
  GElf_Shdr section;
  for (size_t i = 0; gelf_getshdr(elf_getscn(elf.get(), i), &section) != nullptr; ++i) {
    const char* name = elf_strptr(elf.get(), names, section.sh_name);
    sections_.push_back({name != nullptr ? name : "", section.sh_type, section.sh_flags,
                         section.sh_link, FileOffset(section.sh_offset),
                         ElfAddress(section.sh_addr), section.sh_size});
  }
}

const Segment* File::find_segment(uint32_t type) const {
  const auto found = std::ranges::find(segments_, type, &Segment::type);
  return found == segments_.end() ? nullptr : &*found;
}

const Section* File::find_section(std::string_view name) const {
  const auto found = std::ranges::find(sections_, name, &Section::name);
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
  if (offset.value > size_ || size > size_ - offset.value) return {};
  Bytes bytes(size);
  if (!read_exactly(fd(), offset.value, bytes)) return {};
  return bytes;
}

Bytes File::read(ElfAddress address, uint64_t size) const {
  const std::optional<FileOffset> offset = offset_of(address);
  return offset ? read(*offset, size) : Bytes();
}

Bytes File::read(const Section& section) const {
  if (section.type == SHT_NOBITS || (section.flags & SHF_COMPRESSED)) return {};
  return read(section.offset, section.size);
}

}  // namespace unspool::elf
