// Call-frame information: compiling it to a table, and walking by it through a stack of junk.
#include <cstdlib>

#include "base/error.h"
#include "unwind/table.h"
#include "unwind/walk.h"

namespace {

using namespace unspool;
using namespace unspool::unwind;

// Every word of the stack is an address in the code, so walks go on for a while.
struct JunkMachine final : Machine {
  JunkMachine(const CallFrameInfo& code, AddressRange span) : info(code), range(span) {}

  std::optional<uint64_t> read_word(uint64_t address) override {
    if (reads++ > 200) return std::nullopt;
    return range.begin.value + (address * 2654435761U % range.size());
  }
  MappedCode code_at(RuntimeAddress address) override {
    return {MappedCode::Kind::file, &info, ElfAddress(address.value)};
  }

  const CallFrameInfo& info;
  AddressRange range;
  int reads = 0;
};

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  elf::FilePtr file;
  try {
    file = elf::File::from_memory({data, size}, "input");
  } catch (const Error&) {
    return 0;
  }
  const CallFrameInfo info(file);
  const Table table(info);
  if (table.range().size() == 0) return 0;
  // Reading a table back checks that no search can leave it.
  if (!Table::deserialize(as_bytes(table.serialize()))) std::abort();

  int walks = 0;
  info.visit_rows([&](AddressRange row, const FrameRules& /*rules*/) {
    Registers registers;
    for (size_t number = 0; number < abi::PC_REGISTER; ++number) registers.set(number, 0x7000);
    registers.set(abi::PC_REGISTER, row.begin.value);
    registers.interrupted = 1;
    JunkMachine machine(info, table.range());
    std::vector<RuntimeAddress> frames;
    walk(registers, machine, Method::tables, frames);
    return ++walks < 24;
  });
  return 0;
}
