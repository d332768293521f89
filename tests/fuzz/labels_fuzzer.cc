// The labels that a profiled process can hand us: its process context, and a thread's record.
#include "runtimes/otel/process_context.h"
#include "runtimes/otel/thread_record.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace unspool;
  using namespace unspool::runtimes::otel;
  const ByteSpan bytes(data, size);
  const Published published = parse_process_context(as_text(bytes));
  profile::Labels labels;
  read_thread_record(bytes, [&](size_t index) { return published.thread_key(index); }, labels);
  return 0;
}
