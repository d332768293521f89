#include "base/worker.h"

#include <pthread.h>

#include <utility>

namespace unspool {

void Worker::start(const char* name, std::function<void(const std::stop_token&)> work,
                   std::function<void()> on_failure) {
  thread_ = std::jthread([this, name, work = std::move(work),
                          on_failure = std::move(on_failure)](const std::stop_token& stop) {
    pthread_setname_np(pthread_self(), name);
    try {
      work(stop);
    } catch (...) {
      std::unique_lock lock(mutex_);
      failure_ = std::current_exception();
      lock.unlock();
      if (on_failure) on_failure();
    }
  });
}

void Worker::join() {
  if (thread_.joinable()) thread_.join();
}

bool Worker::has_failed() const {
  const std::scoped_lock lock(mutex_);
  return failure_ != nullptr;
}

void Worker::check() const {
  const std::scoped_lock lock(mutex_);
  if (failure_) std::rethrow_exception(failure_);
}

}  // namespace unspool
