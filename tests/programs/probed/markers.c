// Static probes, one of them behind a semaphore.
#define _SDT_HAS_SEMAPHORES 1  // NOLINT: the header's own switch.
#include <sys/sdt.h>

__attribute__((section(".probes"))) volatile unsigned short shop_sold_semaphore;
__attribute__((section(".probes"))) volatile unsigned short shop_closed_semaphore;

int main(int argc, char** argv) {
  for (int n = -1; n < argc; n++) {
    if (shop_sold_semaphore) STAP_PROBE3(shop, sold, n, argv[1], (unsigned char)200);
  }
  STAP_PROBE(shop, closed);
  return 0;
}
