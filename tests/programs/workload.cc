// workload ROUNDS: everyday C++, to be stopped anywhere: templates, streams, exceptions, libc.
#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <ctime>
#include <functional>
#include <map>
#include <sstream>
#include <stdexcept>
#include <string>
#include <vector>

namespace {

thread_local int depth;

int descend(const std::function<int(int)>& at_bottom, int value) {
  const int result = ++depth > 12 ? at_bottom(value) : descend(at_bottom, value + 1) ^ value;
  --depth;
  return result;
}

int one_round(int seed) {
  std::map<std::string, double> table;
  for (int i = 0; i < 8; ++i) {
    std::ostringstream key;
    key << std::sin(seed + i) << ' ' << std::time(nullptr) % 2;
    table[key.str()] = std::strtod(key.str().c_str(), nullptr);
  }
  std::vector<std::pair<std::string, double>> rows(table.begin(), table.end());
  std::stable_sort(rows.begin(), rows.end(), [](auto& a, auto& b) { return a.second < b.second; });
  try {
    return std::stoi(seed % 8 == 0 ? "none" : rows.front().first);
  } catch (const std::invalid_argument&) {
    return 0;
  }
}

}  // namespace

int main(int /*argc*/, char** argv) {
  for (int round = 0; round < std::atoi(argv[1]); ++round) descend(one_round, round + 4);
  return 0;
}
