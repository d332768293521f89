// locks MODE: contends for locks in a known way.
#include <pty.h>
#include <semaphore.h>
#include <unistd.h>

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstdio>
#include <mutex>
#include <shared_mutex>
#include <string_view>
#include <thread>
#include <vector>

#include "burn.h"

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

namespace shop {
std::mutex ledger;
std::timed_mutex till;
std::shared_mutex catalogue;
std::mutex left, right;
}  // namespace shop

namespace {

constexpr int kRounds = 20;
constexpr int kWaiters = 4;

std::atomic<int64_t> waited_us;

void take(auto& lock) { const std::scoped_lock held(lock); }

void hold(std::mutex& lock, sem_t& go, Clock::duration time) {
  const std::scoped_lock held(lock);
  for (int i = 0; i < kWaiters; i++) sem_post(&go);
  std::this_thread::sleep_for(time);
}

void timed(auto wait) {
  const auto since = Clock::now();
  wait();
  waited_us += (Clock::now() - since) / 1us;
}

}  // namespace

extern "C" {

KEEP void holds_long(std::mutex& lock, sem_t& go) {
  hold(lock, go, 30ms);
  NO_TAIL_CALL();
}

KEEP void holds_briefly(std::mutex& lock, sem_t& go) {
  hold(lock, go, 3ms);
  NO_TAIL_CALL();
}

KEEP void idles() {
  std::mutex mutex;
  std::condition_variable work;
  std::unique_lock held(mutex);
  work.wait_for(held, 300ms, [] { return false; });
}

KEEP void takes_both(std::mutex& first, std::mutex& second) {
  const std::scoped_lock held(first);
  std::this_thread::sleep_for(100ms);
  take(second);
}

KEEP void goes_left() {
  takes_both(shop::left, shop::right);
  NO_TAIL_CALL();
}

KEEP void goes_right() {
  takes_both(shop::right, shop::left);
  NO_TAIL_CALL();
}

KEEP void writes_catalogue() {
  std::jthread reader;
  const std::scoped_lock held(shop::catalogue);
  reader = std::jthread([] { const std::shared_lock reading(shop::catalogue); });
  std::this_thread::sleep_for(200ms);
}

KEEP void reads_catalogue() {
  std::jthread writer;
  const std::shared_lock reading(shop::catalogue);
  writer = std::jthread([] { take(shop::catalogue); });
  std::this_thread::sleep_for(100ms);
}

KEEP void gives_up() {
  if (shop::till.try_lock_for(100ms)) shop::till.unlock();
  NO_TAIL_CALL();
}

// The kernel lets one thread at a time read a terminal.
KEEP void reads_terminal(int terminal) {
  char line[2];
  if (read(terminal, line, sizeof line) < 0) _exit(1);
}
}

namespace {

// Four threads queue behind each of two holders in turn. Prints how long they waited in all.
void take_turns(std::mutex& lock) {
  sem_t go, done;
  sem_init(&go, 0, 0);
  sem_init(&done, 0, 0);
  std::vector<std::jthread> threads;
  threads.emplace_back(idles);
  for (int i = 0; i < kWaiters; i++) {
    threads.emplace_back([&] {
      for (int round = 0; round < 2 * kRounds; round++) {
        sem_wait(&go);
        timed([&] { take(lock); });
        sem_post(&done);
      }
    });
  }
  for (int round = 0; round < 2 * kRounds; round++) {
    (round % 2 == 0 ? holds_long : holds_briefly)(lock, go);
    for (int i = 0; i < kWaiters; i++) sem_wait(&done);
  }
  std::printf("%ld\n", waited_us.load());
}

}  // namespace

int main(int argc, char** argv) {
  const std::string_view mode = argc > 1 ? argv[1] : "";
  if (mode == "turns") {
    take_turns(shop::ledger);
  } else if (mode == "on-the-stack") {
    std::mutex lock;
    std::printf("%p ", static_cast<void*>(&lock));
    take_turns(lock);
  } else if (mode == "shared") {
    writes_catalogue();
    reads_catalogue();
  } else if (mode == "timeout") {
    const std::scoped_lock held(shop::till);
    std::jthread(gives_up).join();
  } else if (mode == "deadlock") {
    const std::jthread one(goes_left), other(goes_right);
    std::this_thread::sleep_for(50ms);
    take(shop::left);
  } else if (mode == "kernel") {
    int keyboard = 0, terminal = 0;
    if (openpty(&keyboard, &terminal, nullptr, nullptr, nullptr) != 0) return 1;
    const std::jthread one(reads_terminal, terminal), other(reads_terminal, terminal);
    std::this_thread::sleep_for(500ms);
    if (write(keyboard, "a\nb\n", 4) != 4) return 1;
  }
  return 0;
}
