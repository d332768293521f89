// Passes short and long strings in each way that C++ has.
#include <string>
#include <string_view>

#include "probed.h"

struct Order {
  int id;
  std::string town;
};

// NOLINTNEXTLINE(performance-unnecessary-value-param): a copy is one of the ways.
PROBED std::string take(const std::string& text, std::string copy, std::string_view view,
                        const Order* order) {
  USE(&text);
  USE(&copy);
  USE(view.data());
  USE(view.size());
  USE(order);
  return text + "!";
}

int main() {
  for (const char* text : {"", "short", "a text too long for the small buffer"}) {
    const Order order{1, text};
    USE(take(text, text, text, &order).size());
  }
}
