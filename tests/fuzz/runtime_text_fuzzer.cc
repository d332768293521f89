// What a profiled process can hand us: a perf map, a jitdump, a label and line tables.
#include <sys/mman.h>

#include "base/file.h"
#include "runtimes/cpython/line_table.h"
#include "runtimes/hotspot/classes.h"
#include "runtimes/hotspot/method.h"
#include "runtimes/jit/jit_dump.h"
#include "runtimes/jit/names.h"
#include "runtimes/jit/perf_map.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace unspool;
  using namespace unspool::runtimes;
  const ByteSpan bytes(data, size);
  const UniqueFd file(memfd_create("input", MFD_CLOEXEC));
  write_all(file.get(), as_text(bytes), "the input");
  jit::CodeMap map;
  jit::PerfMapReader().read(file.get(), size, 1, map);
  jit::JitDumpReader().read(file.get(), size, UINT64_MAX, UINT64_MAX, map);
  constexpr uint64_t kAddress = 0x1004;  // Where the seeds have code.
  if (const auto function = map.find(kAddress, UINT64_MAX)) {
    function->functions_at(kAddress);
    function->rules_at(kAddress);
  }
  jit::tidy_name(as_text(bytes));
  for (const int minor : {9, 10, 11}) cpython::line_of(minor, bytes, 1, 200);
  for (const int version : {8, 21}) hotspot::read_line_table(bytes, version);
  hotspot::from_modified_utf8(bytes);
  return 0;
}
