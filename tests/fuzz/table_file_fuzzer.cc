// A cached table. The checksum is made to fit, so that what lies behind it is reached.
#include <libdeflate.h>

#include "unwind/table.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using unspool::unwind::Table;
  // The input says which bits of a real table to flip, so the seeds outlast a new version.
  static const std::string kReal =
      Table(unspool::unwind::CallFrameInfo(unspool::elf::File::open("/bin/true"))).serialize();
  std::string bytes = kReal.substr(0, kReal.size() - sizeof(uint32_t));
  for (size_t i = 0; i < size && i < bytes.size(); ++i) bytes[i] ^= static_cast<char>(data[i]);
  const uint32_t checksum = libdeflate_crc32(0, bytes.data(), bytes.size());
  bytes.append(reinterpret_cast<const char*>(&checksum), sizeof checksum);
  if (const auto table = Table::deserialize(unspool::as_bytes(bytes))) {
    table->visit_rows([](unspool::ElfAddress, unspool::abi::rule) {});
  }
  return 0;
}
