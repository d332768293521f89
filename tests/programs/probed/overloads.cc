// Overloads, references and exceptions, for tracing.
#include <cstdio>
#include <stdexcept>
#include <string>

#include "probed.h"

namespace shop {

struct Cart {
  int add(int count);
  int add(const std::string& name);

  int items = 0;
};

PROBED int Cart::add(int count) { return items += count; }
PROBED int Cart::add(const std::string& name) { return items += static_cast<int>(name.size()); }

PROBED int check(int n) {
  if (n % 2 != 0) throw std::runtime_error("odd");
  return n / 2;
}

// GCC moves the handler, and so a way to return, into the function's cold part.
PROBED int survive(int n) {
  try {
    return check(n) + 1;
  } catch (const std::exception&) {
    return -1;
  }
}

}  // namespace shop

int main() {
  shop::Cart cart;
  USE(cart.add(2));
  USE(cart.add("apples"));
  for (int n = 0; n < 4; ++n) std::printf("%d ", shop::survive(n));
}
