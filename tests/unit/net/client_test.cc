#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "net/backoff.h"
#include "net/grpc.h"

namespace unspool::net {
namespace {

TEST(Backoff, DoublesToItsLimitAndSpreadsOut) {
  Backoff backoff;
  std::set<uint64_t> waits;
  uint64_t ceiling = Backoff::kFirst;
  for (int i = 0; i < 20; ++i, ceiling = std::min(2 * ceiling, Backoff::kLongest)) {
    const uint64_t wait = backoff.next();
    EXPECT_TRUE(ceiling / 2 <= wait && wait <= ceiling);
    waits.insert(wait);
  }
  EXPECT_GT(waits.size(), 15);
  backoff.reset();
  EXPECT_GE(backoff.next(7 * kSecond), 7 * kSecond);
  EXPECT_LE(backoff.next(UINT64_MAX), Backoff::kLongestAsked + kSecond);
}

TEST(Http, RetryAfterIsSecondsOrADate) {
  const auto wait = [](const char* text) {
    return HttpReply{.headers = {{"retry-after", text}}}.retry_after_ns();
  };
  EXPECT_EQ(wait("120"), 120 * kSecond);
  EXPECT_EQ(wait("-1") + wait("soon") + wait("Wed, 21 Oct 2015 07:28:00 GMT"), 0);
  const uint64_t start_of_2065 = 2'997'993'600 * kSecond;
  const uint64_t moment = wait("Thu, 01 Jan 2065 00:00:00 GMT") + epoch_ns();
  EXPECT_TRUE(start_of_2065 <= moment && moment < start_of_2065 + (600 * kSecond));
}

TEST(Grpc, TellsSizeFromOtherExhaustion) {
  const auto kind = [](const char* code, const char* message) {
    return read_grpc_reply({200, "", {{"grpc-status", code}, {"grpc-message", message}}})
        .outcome.kind;
  };
  using Kind = Outcome::Kind;
  EXPECT_EQ(kind("8", "grpc: received message larger%20than max (5 vs. 4)"), Kind::too_large);
  EXPECT_EQ(kind("11", "Error, decoded message length too large"), Kind::too_large);
  EXPECT_EQ(kind("8", "quota %"), Kind::refused);
  EXPECT_EQ(kind("11", "%4"), Kind::failed);
  EXPECT_EQ(read_grpc_reply({200}).outcome.kind, Kind::refused);
  EXPECT_EQ(read_grpc_reply({503}).outcome.kind, Kind::failed);
}

}  // namespace
}  // namespace unspool::net
