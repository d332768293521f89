// The input as a file of unknown kind: mostly folded text, gzipped or not.
#include "base/byte_reader.h"
#include "formats/read.h"
#include "read_profile.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  namespace formats = unspool::formats;
  formats::check_reader(formats::parse_profile, unspool::as_text({data, size}));
  return 0;
}
