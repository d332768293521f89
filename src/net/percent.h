#pragma once

#include <event2/http.h>

#include <cstdlib>
#include <memory>
#include <new>
#include <string>
#include <string_view>

namespace unspool::net {

// With each %XX replaced by its byte. Any other % stays.
inline std::string percent_decoded(std::string_view text) {
  size_t size = 0;
  const std::unique_ptr<char, decltype(&std::free)> decoded(
      evhttp_uridecode(std::string(text).c_str(), /*decode_plus=*/0, &size), &std::free);
  if (!decoded) throw std::bad_alloc();
  return {decoded.get(), size};
}

}  // namespace unspool::net
