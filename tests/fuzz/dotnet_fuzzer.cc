// What a .NET process can hand us: an assembly, a portable PDB, and debug information.
#include <unistd.h>

#include "runtimes/dotnet/code_offsets.h"
#include "runtimes/dotnet/image.h"
#include "runtimes/dotnet/method_names.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace unspool;
  using namespace unspool::runtimes::dotnet;
  const Source source = source_in(Bytes(data, data + size));
  const Metadata metadata(source);
  const MethodNames names(metadata);
  for (uint32_t row = 1; row <= 3; ++row) {
    names.of(row);
    read_lines(metadata, row).at(4);
  }
  for (const int version : {8, 10}) {
    read_compiled_offsets(source, version);
    read_precompiled_offsets(source, 5, version);
  }
  const runtimes::Memory own(process::live_system(), static_cast<process::Pid>(getpid()));
  if (const auto image = Image::at(reinterpret_cast<uint64_t>(data), own)) {
    image->pdb();
    image->ready_to_run_section(105)(0, 16);
  }
  return 0;
}
