#include "base/worker.h"

#include <gtest/gtest.h>

#include <future>
#include <stdexcept>

namespace unspool {
namespace {

TEST(Worker, KeepsWhatItsThreadThrewAndWakesItsOwner) {
  std::promise<void> woken;
  Worker worker;
  worker.start(
      "test", [](const std::stop_token&) { throw std::length_error("too long"); },
      [&] { woken.set_value(); });
  woken.get_future().wait();
  EXPECT_TRUE(worker.has_failed());
  EXPECT_THROW(worker.check(), std::length_error);
}

TEST(Worker, ThatIsAskedToStopHasNotFailed) {
  Worker worker;
  worker.start("test", [](const std::stop_token& stop) {
    while (!stop.stop_requested()) std::this_thread::yield();
  });
  worker.request_stop();
  worker.join();
  EXPECT_FALSE(worker.has_failed());
  EXPECT_NO_THROW(worker.check());
}

}  // namespace

}  // namespace unspool
