#include "kernel/table_loader.h"

#include "base/clock.h"
#include "base/error.h"
#include "base/units.h"

namespace unspool::kernel {

// This much of the arena is kept free for views, which are made on the collection thread and can't
// wait for a new segment.
constexpr uint64_t kHeadroom = 128 * kKiB;

TableLoader::TableLoader(Arena& arena, const std::string& cache_folder, Log& log)
    : arena_(arena), cache_(cache_folder), log_(log) {
  const auto wake_waiters = [this] {
    const std::scoped_lock lock(mutex_);
    changed_.notify_all();
  };
  thread_.start("unspool-tables", [this](const std::stop_token& stop) { run(stop); }, wake_waiters);
}

void TableLoader::request(const process::FileIdentity& identity, const stacks::FrameInfoPtr& info) {
  const std::scoped_lock lock(mutex_);
  jobs_.push_back({identity, info});
  changed_.notify_all();
}

void TableLoader::request_room() {
  const std::scoped_lock lock(mutex_);
  if (!jobs_.empty()) return;
  jobs_.push_back({.is_for_room = true});
  changed_.notify_all();
}

std::vector<TableLoader::Result> TableLoader::take_results() {
  thread_.check();
  const std::scoped_lock lock(mutex_);
  return std::exchange(results_, {});
}

void TableLoader::wait_until_idle() {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [this] { return jobs_.empty() || thread_.has_failed(); });
  thread_.check();
}

void TableLoader::run(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  while (changed_.wait(lock, stop, [this] { return !jobs_.empty(); }) && !stop.stop_requested()) {
    const Job job = jobs_.front();
    lock.unlock();
    std::optional<Result> result;
    try {
      result = perform(job);
    } catch (const std::exception& error) {
      log_.warn("a table could not be loaded, so user space walks its code: {}", error.what());
    }
    lock.lock();
    if (result) results_.push_back(*result);
    jobs_.pop_front();
    changed_.notify_all();
  }
}

std::optional<TableLoader::Result> TableLoader::perform(const Job& job) {
  if (job.is_for_room) {
    arena_.grow(kHeadroom);
    return std::nullopt;
  }
  const stacks::FrameInfoPtr info = job.info.lock();
  if (!info) return Result{.identity = job.identity};
  const uint64_t started = monotonic_ns();
  const process::FileIdentity& id = job.identity;
  const unwind::Table table = cache_.get(
      *info, fmt::format("{:x}-{:x}-{:x}-{:x}", id.device, id.inode, id.size, id.changed_ns));
  const ByteSpan bytes(reinterpret_cast<const uint8_t*>(table.words().data()), table.bytes());
  if (arena_.free_bytes() < bytes.size() + kHeadroom) arena_.grow(bytes.size() + kHeadroom);
  std::optional<Allocation> allocation = arena_.store(bytes);
  if (!allocation && arena_.grow(bytes.size())) allocation = arena_.store(bytes);

  log_.verbose("{}: {} rows, {}, {} in {}", info->file().path(), format_count(table.row_count()),
               format_size(bytes.size()), allocation ? "loaded" : "over the budget",
               format_duration(monotonic_ns() - started));
  Result result{.identity = id, .bytes = bytes.size()};
  if (allocation) result.table = LoadedTable{table.range(), *allocation, table.rules_position()};
  return result;
}

}  // namespace unspool::kernel
