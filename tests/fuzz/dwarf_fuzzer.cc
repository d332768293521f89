// Names addresses all over a file's code, from whatever symbols and DWARF it has.
#include <elf.h>

#include "base/error.h"
#include "symbols/symbolizer.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace unspool;  // NOLINT(google-build-using-namespace)
  elf::FilePtr file;
  try {
    file = elf::File::from_memory({data, size}, "input");
  } catch (const Error&) {
    return 0;
  }
  constexpr size_t kMaxAddresses = 256;
  constexpr uint64_t kStepsInSection = 64;
  std::vector<ElfAddress> addresses;
  for (const elf::Section& section : file->sections()) {
    if (!(section.flags & SHF_EXECINSTR) || addresses.size() >= kMaxAddresses) continue;
    for (uint64_t step = 0; step < kStepsInSection; ++step) {
      addresses.push_back(section.address + (section.size * step / kStepsInSection));
    }
  }
  Log log;
  symbols::Symbolizer symbolizer({}, log);
  symbolizer.sources(file);
  const symbols::Names names = symbolizer.name(file, addresses);
  for (const symbols::NamedAddress& place : names.addresses) {
    for (const symbols::FunctionLine& frame : place.frames) {
      if (frame.function >= names.functions.size()) __builtin_trap();
    }
  }
  return 0;
}
