#pragma once

#include <exception>
#include <functional>
#include <mutex>
#include <stop_token>
#include <thread>

namespace unspool {

// A thread whose failure is not lost. An exception that leaves a bare std::jthread ends the process
// with no message and no profile; this keeps it for check() to throw on the owner's thread. Only
// the owner calls start() and join(). Destroying a Worker asks its thread to stop, and waits.
class Worker {
 public:
  // `name` is shown by tools such as top, and may have 15 characters. If `work` throws, the thread
  // calls `on_failure` before it ends, so that whoever is waiting for it can be woken.
  void start(const char* name, std::function<void(const std::stop_token&)> work,
             std::function<void()> on_failure = {});

  // Whether it has been started, and not yet joined.
  bool is_started() const { return thread_.joinable(); }
  void request_stop() { thread_.request_stop(); }
  void join();

  // Any thread may call these.
  bool has_failed() const;
  // Throws whatever `work` threw, if it did.
  void check() const;

 private:
  mutable std::mutex mutex_;
  std::exception_ptr failure_;
  std::jthread thread_;
};

}  // namespace unspool
