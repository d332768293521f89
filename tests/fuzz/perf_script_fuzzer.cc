// The input as the text of `perf script`.
#include "base/byte_reader.h"
#include "formats/read.h"
#include "read_profile.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace unspool;
  const auto parse = [](std::string_view text, Log& log) {
    return formats::parse_perf_script(formats::from_memory(text), log);
  };
  formats::check_parser(parse, as_text({data, size}));
  return 0;
}
