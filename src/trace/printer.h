#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <variant>

#include "base/worker.h"
#include "trace/hit.h"
#include "triggers/probes/trace_trigger.h"
#include "unspool/tracer.h"

namespace unspool::trace {

// What the tracer must send for a view of events.
triggers::TraceDetail detail_for(TraceView view);

// Names events or summaries and passes them on, on the writing thread, which is its own. The
// collection thread calls the listener's methods, and the caller's thread the rest. If the receiver
// falls behind, events wait in a queue, and past its bound they are counted as lost: neither
// collection nor the target waits.
class Printer final : public triggers::TraceListener {
 public:
  // `on_end` is called, on that thread, once no more events will be written.
  Printer(std::shared_ptr<const probes::WatchList> watch_list, const TraceSettings& settings,
          Log& log, std::function<void()> on_end);
  ~Printer() override;

  // Times in text count from now.
  void start();

  void on_events(std::vector<triggers::RawHit> events) override;
  void on_summary(triggers::Summary summary) override;
  void on_finish(uint64_t lost) override;

  // After the session has stopped: writes the rest, and warns of what was lost. Throws whatever
  // ended the writing thread.
  void finish();

 private:
  using Batch = std::vector<triggers::RawHit>;
  using Item = std::variant<Batch, triggers::Summary>;

  void run();
  std::optional<Item> next_item();
  const probes::FoldedFunction* function_called(const triggers::RawHit& event);
  void print(Batch batch, std::string& out);
  void print(const triggers::Summary& summary, std::string& out);
  void write(const Hit& event, std::string& out);
  void flush(std::string& out) const;
  void close_queue();

  std::shared_ptr<const probes::WatchList> watch_list_;
  TraceSettings settings_;
  Log& log_;
  std::function<void()> on_end_;
  std::vector<std::string> probe_names_;  // By watch.

  // These belong to the writing thread.
  naming::StackNames names_;
  std::unique_ptr<Writer> writer_;
  uint64_t origin_ns_ = 0;
  uint64_t written_ = 0;
  bool has_written_rows_ = false;

  std::mutex mutex_;  // Guards what follows.
  std::condition_variable changed_;
  std::deque<Item> queue_;
  uint64_t queued_bytes_ = 0;
  uint64_t dropped_ = 0;
  bool is_closed_ = false;
  uint64_t lost_ = 0;

  Worker thread_;
};

}  // namespace unspool::trace
