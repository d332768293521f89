#include "agent/net/outcome.h"

#include <algorithm>
#include <array>

namespace unspool::agent {

Outcome outcome_of(const HttpReply& reply, std::initializer_list<int> retried) {
  using Kind = Outcome::Kind;
  if (reply.is_success()) return {};
  if (reply.status == 413 || says_too_large(reply.body)) return {Kind::too_large, reply.summary()};
  if (reply.status == 0 || std::ranges::count(retried, reply.status) > 0) {
    return {Kind::failed, reply.summary(), reply.retry_after_ns()};
  }
  return {Kind::refused, reply.summary()};
}

bool says_too_large(std::string_view message) {
  constexpr std::array kPhrases{"too large", "larger than", "exceeds the size limit",
                                "exceeds the samples count limit"};
  return std::ranges::any_of(
      kPhrases, [&](const char* phrase) { return message.find(phrase) != std::string_view::npos; });
}

}  // namespace unspool::agent
