// The input as a perf.data file.
#include <sys/mman.h>

#include "base/byte_reader.h"
#include "base/file.h"
#include "import/perf_data.h"
#include "read_profile.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace unspool;
  const auto parse = [](std::string_view bytes, Log& log) {
    const UniqueFd file(memfd_create("perf.data", MFD_CLOEXEC));
    write_all(file.get(), bytes, "the input");
    symbols::Symbolizer symbolizer({}, log);
    return import::read_perf_data(file.get(), symbolizer, log);
  };
  formats::check_parser(parse, as_text({data, size}));
  return 0;
}
