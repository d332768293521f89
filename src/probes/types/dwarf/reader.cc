#include "probes/types/dwarf/reader.h"

#include <elf.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <filesystem>

namespace unspool::probes::dwarf {
namespace {

constexpr std::array<std::string_view, 12> kSections{
    ".debug_abbrev",   ".debug_addr", ".debug_info",        ".debug_line",
    ".debug_line_str", ".debug_loc",  ".debug_loclists",    ".debug_ranges",
    ".debug_rnglists", ".debug_str",  ".debug_str_offsets", ".debug_types"};

// Builds an ELF image in memory that holds only the file's kSections, decompressed.
Bytes image_of(const elf::File& file) {
  Bytes image(sizeof(Elf64_Ehdr));
  std::vector<Elf64_Shdr> headers(1);
  std::string names(1, '\0');
  const auto add = [&](uint32_t type, size_t name, ByteSpan content) {
    headers.push_back({.sh_name = static_cast<uint32_t>(name),
                       .sh_type = type,
                       .sh_offset = image.size(),
                       .sh_size = content.size(),
                       .sh_addralign = 1});
    image.insert(image.end(), content.begin(), content.end());
    // At least one zero byte follows each section, so that an unterminated string ends there.
    image.resize((image.size() + 8) / 8 * 8);
  };
  for (const std::string_view name : kSections) {
    const elf::Section* section = file.find_section(name);
    if (section == nullptr) section = file.find_section(".z" + std::string(name.substr(1)));
    if (section == nullptr) continue;
    add(SHT_PROGBITS, names.size(), file.read(*section));
    names.append(name).push_back('\0');
  }
  add(SHT_STRTAB, 0, as_bytes(names));

  const Elf64_Ehdr header{
      .e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB, EV_CURRENT},
      .e_type = ET_DYN,
      .e_machine = file.machine(),
      .e_version = EV_CURRENT,
      .e_shoff = image.size(),
      .e_ehsize = sizeof(Elf64_Ehdr),
      .e_shentsize = sizeof(Elf64_Shdr),
      .e_shnum = static_cast<uint16_t>(headers.size()),
      .e_shstrndx = static_cast<uint16_t>(headers.size() - 1)};
  image.resize(image.size() + (headers.size() * sizeof(Elf64_Shdr)));
  std::memcpy(image.data(), &header, sizeof header);
  std::memcpy(image.data() + header.e_shoff, headers.data(), headers.size() * sizeof(Elf64_Shdr));
  return image;
}

// libdw opens a .dwo file by itself, which is safe only for a regular file under our own root.
bool may_open_split_unit(const Die& skeleton, const elf::File& file) {
  const std::string_view name = skeleton.has_own(DW_AT_dwo_name)
                                    ? skeleton.text(DW_AT_dwo_name)
                                    : skeleton.text(DW_AT_GNU_dwo_name);
  const auto path = std::filesystem::path(skeleton.text(DW_AT_comp_dir)) / name;
  std::error_code error;
  return !file.origin().root && path.is_absolute() && std::filesystem::is_regular_file(path, error);
}

}  // namespace

std::vector<Die> Reader::units_of(Dwarf* dwarf, const elf::File& file) {
  std::vector<Die> units;
  Dwarf_CU* unit = nullptr;
  Dwarf_Die die;
  uint8_t type = 0;
  while (dwarf_get_units(dwarf, unit, &unit, nullptr, &type, &die, nullptr) == 0) {
    if (die.addr == nullptr) continue;
    Dwarf_Die split{};
    if (type == DW_UT_skeleton && may_open_split_unit(Die(die), file)) {
      dwarf_cu_info(unit, nullptr, nullptr, nullptr, &split, nullptr, nullptr, nullptr);
    }
    if (split.addr != nullptr) skeletons_.emplace(Die(split).key(), Die(die));
    units.emplace_back(split.addr != nullptr ? split : die);
  }
  return units;
}

Die Reader::skeleton_of(const Die& unit) const {
  const auto found = skeletons_.find(unit.key());
  return found != skeletons_.end() ? found->second : unit;
}

Reader::Image Reader::load(const elf::File& file) {
  elf_version(EV_CURRENT);
  Image image{.bytes = image_of(file)};
  image.elf.reset(elf_memory(reinterpret_cast<char*>(image.bytes.data()), image.bytes.size()),
                  elf_end);
  if (image.elf)
    image.dwarf.reset(dwarf_begin_elf(image.elf.get(), DWARF_C_READ, nullptr), dwarf_end);
  return image;
}

Reader::Reader(const elf::File& file, elf::DebugFiles& debug_files) : main_(load(file)) {
  if (!main_.dwarf) return;
  if (const elf::FilePtr shared = debug_files.find_supplement(file)) {
    supplement_ = load(*shared);
    if (supplement_.dwarf) {
      dwarf_setalt(main_.dwarf.get(), supplement_.dwarf.get());
      shared_units_ = units_of(supplement_.dwarf.get(), *shared);
    }
  }
  units_ = units_of(main_.dwarf.get(), file);
}

}  // namespace unspool::probes::dwarf
