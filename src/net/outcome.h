#pragma once

#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>

#include "net/http_client.h"

namespace unspool::net {

// What became of a request, in the terms that all protocols share.
struct Outcome {
  enum class Kind : uint8_t {
    accepted,
    failed,     // Worth sending again.
    too_large,  // Worth sending in parts.
    refused,
  };

  Kind kind = Kind::accepted;
  std::string message;    // If it was accepted, a warning.
  uint64_t delay_ns = 0;  // The wait that the receiver asked for.

  bool is_accepted() const { return kind == Kind::accepted; }
};

// Failed connections and the `retried` statuses are worth another try.
Outcome outcome_of(const HttpReply& reply, std::initializer_list<int> retried);

// Corrects what a status code suggests by the server's own `words`. Few servers answer 413, and
// Pyroscope has one code both for limits that pass and for those that last.
Outcome in_view_of(std::string_view words, Outcome outcome);

}  // namespace unspool::net
