#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <thread>

#include "base/output_file.h"
#include "trace/event.h"
#include "triggers/probes/trace_trigger.h"

namespace unspool::trace {

enum class View : uint8_t { events, ends, tree, histograms };
enum class Encoding : uint8_t { text, json, perfetto };

// What the tracer must send for a view.
triggers::TraceDetail detail_for(View view);

struct PrintOptions {
  View view = View::events;
  Encoding encoding = Encoding::text;
  bool with_heading = false;
  uint64_t most_events = UINT64_MAX;
};

// Names and writes events on a thread of its own. If the file's reader falls behind, events wait
// in a queue, and past its bound they are counted as lost: neither collection nor the target waits.
class Printer final : public triggers::TraceListener {
 public:
  // `on_end` is called, on that thread, once no more events will be written.
  Printer(std::shared_ptr<const probes::Selection> selection, const PrintOptions& options,
          OutputFile& file, const symbols::Options& symbols, Log& log,
          std::function<void()> on_end);
  ~Printer() override;

  // Times in text count from now.
  void start();

  void on_events(std::vector<triggers::TraceEvent> events) override;
  void on_finish(triggers::TraceTotals totals) override;

  // After the session has stopped: writes the rest, commits the file, and warns of what was lost.
  // Throws if writing failed, unless the reader had merely gone.
  void finish();

 private:
  using Batch = std::vector<triggers::TraceEvent>;

  void run();
  std::optional<Batch> next_batch();
  const probes::FoldedFunction* function_called(const triggers::TraceEvent& event);
  void print(Batch batch, std::string& out);
  void write(const Event& event, std::string& out);
  void close_queue();
  std::string summaries() const;

  std::shared_ptr<const probes::Selection> selection_;
  PrintOptions options_;
  OutputFile& file_;
  Log& log_;
  std::function<void()> on_end_;
  std::vector<std::string> probe_names_;  // By watch.

  // The printing thread's.
  naming::StackNames names_;
  std::unique_ptr<Writer> writer_;
  uint64_t written_ = 0;
  std::optional<Error> failure_;

  std::mutex mutex_;  // Guards what follows.
  std::condition_variable changed_;
  std::deque<Batch> queue_;
  uint64_t queued_bytes_ = 0;
  uint64_t dropped_ = 0;
  bool is_closed_ = false;
  triggers::TraceTotals totals_;

  std::jthread thread_;
};

}  // namespace unspool::trace
