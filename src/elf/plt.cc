#include "elf/plt.h"

#include <absl/container/flat_hash_map.h>
#include <elf.h>

#include <algorithm>

#include "base/units.h"

namespace unspool::elf {
namespace {

constexpr uint64_t kMaxPltSize = 16 * kMiB;

// By the address of the slot that each jumps through.
using Stubs = absl::flat_hash_map<uint64_t, PltStub>;

bool consume(std::string_view& code, std::string_view prefix) {
  if (!code.starts_with(prefix)) return false;
  code.remove_prefix(prefix.size());
  return true;
}

// [endbr64] [mov $index, %r11d] [bnd] jmp *slot(%rip)
void decode_x86_64(const Section& section, ByteSpan bytes, Stubs& stubs) {
  constexpr std::string_view kEndBranch = "\xf3\x0f\x1e\xfa";
  constexpr std::string_view kJump = "\xff\x25";
  const std::string_view text = as_text(bytes);
  const bool is_short = text.size() >= 8 && text.starts_with(kJump) && text[6] != '\x68' &&
                        (text.size() == 8 || text.substr(8).starts_with(kJump));
  const size_t size = is_short ? 8 : 16;
  for (size_t start = 0; start + size <= text.size(); start += size) {
    std::string_view code = text.substr(start, size);
    consume(code, kEndBranch);
    if (consume(code, "\x41\xbb")) code.remove_prefix(std::min<size_t>(4, code.size()));
    consume(code, "\xf2");
    if (!consume(code, kJump) || code.size() < 4) continue;
    const ElfAddress next = section.address + (start + size - code.size() + 4);
    const int64_t distance = ByteReader(as_bytes(code)).read<int32_t>();
    stubs[next.value + static_cast<uint64_t>(distance)] = {section.address + start, size};
  }
}

// [bti c] adrp x16, page; ldr x17, [x16, #offset]; add x16, x16, #offset; [autia1716] br x17
void decode_arm64(const Section& section, ByteSpan bytes, Stubs& stubs) {
  constexpr uint32_t kBranchTarget = 0xd503245f;
  constexpr uint32_t kBranch = 0xd61f0220;
  const auto word = [&](size_t at) {
    return at < bytes.size() ? ByteReader(bytes.subspan(at)).read<uint32_t>() : 0;
  };
  for (size_t at = 0; at < bytes.size(); at += 4) {
    const uint32_t adrp = word(at);
    const uint32_t load = word(at + 4);
    if ((adrp & 0x9f00001f) != 0x90000010 || (load & 0xffc003ff) != 0xf9400211) continue;
    const uint32_t pages = ((adrp >> 3) & 0x1ffffc) | ((adrp >> 29) & 3);
    const int64_t distance = int64_t{static_cast<int32_t>(pages << 11)} * 2;
    const uint64_t page = ((section.address.value + at) & ~uint64_t{0xfff}) + distance;
    const size_t start = word(at - 4) == kBranchTarget ? at - 4 : at;
    const size_t end = at + (word(at + 12) == kBranch ? 16 : 20);
    stubs[page + (uint64_t{(load >> 10) & 0xfff} * 8)] = {section.address + start, end - start};
  }
}

}  // namespace

std::vector<PltStub> find_plt_stubs(const File& file, const SymbolTable& dynamic_symbols) {
  if (!file.is_64_bit()) return {};
  Stubs stubs;
  for (const char* name : {".plt", ".plt.sec", ".plt.got", ".iplt"}) {
    const Section* section = file.find_section(name);
    if (section == nullptr || section->size > kMaxPltSize) continue;
    if (file.machine() == EM_X86_64) decode_x86_64(*section, file.read(*section), stubs);
    if (file.machine() == EM_AARCH64) decode_arm64(*section, file.read(*section), stubs);
  }

  const std::span<const Symbol> symbols = dynamic_symbols.symbols();
  std::vector<PltStub> found;
  for (const char* name : {".rela.plt", ".rela.iplt", ".rela.dyn"}) {
    const Section* section = file.find_section(name);
    if (section == nullptr || stubs.empty()) continue;
    const uint64_t count = section->size / sizeof(Elf64_Rela);
    for (const Elf64_Rela& relocation : file.read_array<Elf64_Rela>(section->offset, count)) {
      auto stub = stubs.extract(relocation.r_offset);
      if (!stub) continue;
      const uint64_t symbol = ELF64_R_SYM(relocation.r_info);
      if (symbol == 0) stub.mapped().resolver = ElfAddress(relocation.r_addend);
      if (symbol < symbols.size()) stub.mapped().target = symbols[symbol].name;
      found.push_back(stub.mapped());
    }
  }
  return found;
}

}  // namespace unspool::elf
