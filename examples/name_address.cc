// name_address FILE HEX...: names addresses in an executable or library, with inlined calls.
#include <unspool/unspool.h>

#include <iostream>

int main(int argc, char** argv) try {
  unspool::ObjectSymbolizer symbolizer(argc > 1 ? argv[1] : "");
  std::vector<uint64_t> addresses;
  for (int i = 2; i < argc; ++i) addresses.push_back(std::strtoull(argv[i], nullptr, 16));
  for (const std::vector<unspool::SourceFrame>& frames : symbolizer.name(addresses)) {
    for (const unspool::SourceFrame& frame : frames) {
      std::cout << frame.function << ' ' << frame.file << ':' << frame.line << '\n';
    }
  }
} catch (const unspool::Exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
