// Never run: its templates keep a compiler busy for a few seconds.
#include <regex>

int main(int /*argc*/, char** argv) { return std::regex_match(argv[1], std::regex(argv[2])); }
