// The text of /proc/PID/maps, whose paths a target chooses.
#include "process/address_space.h"
#include "process/maps.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace unspool::process;
  AddressSpace space;
  for (const MapsEntry& entry : parse_maps(unspool::as_text({data, size}))) {
    if (entry.has_file()) {
      space.map({entry.start, entry.end});
    } else {
      space.unmap(entry.start, entry.end);
    }
    space.find(entry.start);
  }
  return 0;
}
