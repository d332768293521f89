#include <boost/context/fiber.hpp>

#include "burn.h"

KEEP void in_fiber() { BURN(200); }

int main() {
  boost::context::fiber fiber([](boost::context::fiber&& caller) {
    in_fiber();
    return std::move(caller);
  });
  fiber = std::move(fiber).resume();
}
