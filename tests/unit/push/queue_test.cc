#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <filesystem>
#include <random>

#include "base/error.h"
#include "push/delivery/queue.h"

namespace unspool::push {
namespace {

class QueueTest : public testing::TestWithParam<bool> {};

// Whatever is pushed, sent in parts, dropped or found again after a restart, no sample is seen
// twice or goes uncounted, and the order holds.
TEST_P(QueueTest, AccountsForEverySample) {
  std::string folder = testing::TempDir() + "unspool-XXXXXX";
  ASSERT_NE(mkdtemp(folder.data()), nullptr);
  const bool has_spool = GetParam();
  const QueueLimits limits{40'000, has_spool ? folder : "", 40'000};
  Log log;
  std::optional<Queue> queue(std::in_place, limits, log);
  std::mt19937 random(1);
  uint64_t pushed = 0;
  uint64_t gone = 0;
  uint64_t next_sample = 0;
  for (int step = 0; step < 2000; ++step) {
    if (random() % 3 == 0) {
      const Parcel parcel{pushed, 0, 1 + (random() % 9), std::string(1 + (random() % 9000), 'x')};
      queue->push(std::make_shared<const Parcel>(parcel));
      pushed += parcel.samples;
      EXPECT_LE(queue->bytes(), 40'000);
    } else if (has_spool && random() % 20 == 0) {
      gone += queue->losses().overflow;
      queue.emplace(limits, log);
    } else if (const auto front = queue->front()) {
      const uint64_t count = random() % (front->parcel->samples - front->done.samples + 1);
      ASSERT_GE(front->parcel->id + front->done.samples, next_sample);
      next_sample = front->parcel->id + front->done.samples + count;
      gone += count;
      queue->advance(count);
    }
    ASSERT_EQ(pushed, gone + queue->losses().overflow + queue->samples());
  }
  std::filesystem::remove_all(folder);
}

INSTANTIATE_TEST_SUITE_P(WithAndWithoutSpool, QueueTest, testing::Bool());

TEST(Queue, GivesBackMemoryWhileThatIsScarce) {
  Log log;
  Queue queue({.memory_bytes = 40'000}, log);
  const auto parcel = std::make_shared<const Parcel>(Parcel{1, 0, 1, std::string(1000, 'x')});
  const auto bytes_after = [&](int pushes, Memory memory) {
    for (int push = 0; push < pushes; ++push) queue.push(parcel, memory);
    return queue.bytes();
  };
  EXPECT_EQ(bytes_after(40, Memory::enough), 40'000);
  EXPECT_EQ(bytes_after(1, Memory::scarce), 35'000);
  EXPECT_EQ(bytes_after(29, Memory::scarce), 10'000);
  EXPECT_EQ(bytes_after(30, Memory::enough), 40'000);
  EXPECT_EQ(queue.samples() + queue.losses().overflow, 100);
}

}  // namespace
}  // namespace unspool::push
