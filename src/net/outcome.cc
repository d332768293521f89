#include "net/outcome.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

namespace unspool::net {
namespace {

using Kind = Outcome::Kind;

struct Complaint {
  std::string_view phrase;
  Kind kind;
  std::string_view explanation;
};

// Pyroscope lists one complaint for each series. Those that another try can mend come first.
constexpr std::array kComplaints{
    Complaint{"too large", Kind::too_large, ""},
    Complaint{"larger than", Kind::too_large, ""},
    Complaint{"exceeds the size limit", Kind::too_large, ""},
    Complaint{"payload size exceeds limit", Kind::too_large, ""},
    Complaint{"exceeds the samples count limit", Kind::too_large, ""},
    Complaint{"push rate limit", Kind::failed,
              "Pyroscope is over its rate; if that lasts, lower --max-request or raise its "
              "-distributor.ingestion-burst-size-mb"},
    Complaint{"active series limit exceeded", Kind::refused,
              "Pyroscope has too many series; send fewer labels, or raise its "
              "-ingester.max-global-series-per-tenant"},
    Complaint{"is outside of ingestion window", Kind::refused,
              "Pyroscope takes no profile over an hour old; raise its "
              "-validation.reject-older-than to outlast an outage, and check both clocks"},
    Complaint{"label names; limit", Kind::refused,
              "there are too many labels for Pyroscope; remove some with --label KEY=, or raise "
              "its -validation.max-label-names-per-series"},
};

}  // namespace

Outcome outcome_of(const HttpReply& reply, std::initializer_list<int> retried) {
  if (reply.is_success()) {
    // Parca, and many a proxy that wants a login, answer any request with their page.
    if (!reply.header("content-type").starts_with("text/html")) return {};
    return {Kind::refused,
            "the reply is a web page, so that URL takes no profiles; Parca needs grpc://"};
  }
  const bool is_retried = reply.status == 0 || std::ranges::count(retried, reply.status) > 0;
  const Kind kind = reply.status == 413 ? Kind::too_large
                    : is_retried        ? Kind::failed
                                        : Kind::refused;
  return in_view_of(reply.body, {kind, reply.summary(), reply.retry_after_ns()});
}

Outcome in_view_of(std::string_view words, Outcome outcome) {
  for (const auto& [phrase, kind, explanation] : kComplaints) {
    if (words.find(phrase) == std::string_view::npos) continue;
    outcome.kind = kind;
    if (!explanation.empty())
      outcome.message = fmt::format("{} ({})", explanation, outcome.message);
    break;
  }
  return outcome;
}

}  // namespace unspool::net
