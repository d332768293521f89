// The input as one symbol's name, and as /proc/kallsyms.
#include "base/byte_reader.h"
#include "symbols/demangle.h"
#include "symbols/kernel_symbols.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  namespace symbols = unspool::symbols;
  const std::string_view text = unspool::as_text({data, size});
  symbols::display_name(text);
  const symbols::KernelSymbols kernel(text, {});
  if (const auto* entry = kernel.find(kernel.text_start())) {
    if (kernel.name(*entry).empty()) __builtin_trap();
  }
  return 0;
}
