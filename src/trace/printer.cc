#include "trace/printer.h"

#include <algorithm>

#include "base/clock.h"
#include "base/units.h"
#include "probes/syntax/probe_syntax.h"
#include "trace/summary_rows.h"
#include "trace/text.h"

namespace unspool::trace {
namespace {

constexpr uint64_t kMostQueuedBytes = 64 * kMiB;
constexpr size_t kMostUnwrittenBytes = 64 * kKiB;
constexpr std::chrono::milliseconds kLongestWait(200);

uint64_t bytes_of(const std::vector<triggers::RawHit>& events) {
  uint64_t bytes = events.capacity() * sizeof(triggers::RawHit);
  for (const triggers::RawHit& event : events) bytes += event.data.size();
  return bytes;
}

uint64_t bytes_of(const triggers::Summary& summary) {
  uint64_t bytes = sizeof summary + (summary.rows.capacity() * sizeof(triggers::Summary::Row));
  for (const triggers::Summary::Row& row : summary.rows) bytes += row.data.size();
  return bytes;
}

uint64_t hits_in(const triggers::Summary& summary) {
  uint64_t hits = 0;
  for (const triggers::Summary::Row& row : summary.rows) hits += row.totals.count;
  for (const auto& [site, totals] : summary.others) hits += totals.count;
  return hits;
}

std::unique_ptr<Writer> make_writer(const TraceSettings& settings, uint64_t origin_ns) {
  const WriterOptions how{origin_ns, settings.view == TraceView::ends};
  if (settings.on_event) return make_callback_writer(how, settings.on_event);
  if (settings.view == TraceView::tree) return make_tree_writer(how);
  if (settings.encoding == TraceEncoding::perfetto) return make_perfetto_writer();
  return settings.encoding == TraceEncoding::json ? make_json_writer(how) : make_text_writer(how);
}

}  // namespace

triggers::TraceDetail detail_for(TraceView view) {
  switch (view) {
    case TraceView::ends: return triggers::TraceDetail::entries_too;
    case TraceView::tree: return triggers::TraceDetail::every_end;
    default: return triggers::TraceDetail::whole_calls;
  }
}

Printer::Printer(std::shared_ptr<const probes::WatchList> watch_list, const TraceSettings& settings,
                 Log& log, std::function<void()> on_end)
    : watch_list_(std::move(watch_list)),
      settings_(settings),
      log_(log),
      on_end_(std::move(on_end)),
      names_(settings.symbols, log) {
  for (const probes::Watch& watch : watch_list_->watches()) {
    probe_names_.push_back(
        probes::probe_named(watch_list_->requests()[watch.request].probe, watch.site.name));
  }
}

Printer::~Printer() { close_queue(); }

void Printer::start() {
  origin_ns_ = monotonic_ns();
  writer_ = make_writer(settings_, origin_ns_);
  const auto end = [this] {
    close_queue();
    on_end_();
  };
  const auto work = [this, end](const std::stop_token& /*stop*/) {
    run();
    end();
  };
  thread_.start("unspool-trace", work, end);
}

void Printer::on_events(Batch events) {
  const uint64_t bytes = bytes_of(events);
  const std::scoped_lock lock(mutex_);
  if (is_closed_) return;
  if (queued_bytes_ >= kMostQueuedBytes) {
    dropped_ += events.size();
    return;
  }
  queued_bytes_ += bytes;
  queue_.emplace_back(std::move(events));
  changed_.notify_one();
}

void Printer::on_summary(triggers::Summary summary) {
  const std::scoped_lock lock(mutex_);
  if (is_closed_) return;
  // The oldest give way, because a running view is about the present.
  for (; queued_bytes_ >= kMostQueuedBytes; queue_.pop_front()) {
    const auto& oldest = std::get<triggers::Summary>(queue_.front());
    queued_bytes_ -= bytes_of(oldest);
    dropped_ += hits_in(oldest);
  }
  queued_bytes_ += bytes_of(summary);
  queue_.emplace_back(std::move(summary));
  changed_.notify_one();
}

void Printer::on_finish(uint64_t lost) {
  const std::scoped_lock lock(mutex_);
  lost_ = lost;
}

void Printer::close_queue() {
  const std::scoped_lock lock(mutex_);
  is_closed_ = true;
  changed_.notify_one();
}

// An empty batch after a while without events, and none at the end.
std::optional<Printer::Item> Printer::next_item() {
  std::unique_lock lock(mutex_);
  changed_.wait_for(lock, kLongestWait, [this] { return is_closed_ || !queue_.empty(); });
  if (queue_.empty()) return is_closed_ ? std::nullopt : std::optional<Item>(Batch());
  Item item = std::move(queue_.front());
  queue_.pop_front();
  queued_bytes_ -= std::visit([](const auto& each) { return bytes_of(each); }, item);
  return item;
}

void Printer::write(const Hit& event, std::string& out) {
  if (written_ == settings_.most_events) return;
  writer_->write(event, out);
  const bool is_whole = event.is_end() || event.record.phase == abi::PHASE_HIT;
  if (is_whole || settings_.view == TraceView::ends) ++written_;
  if (out.size() >= kMostUnwrittenBytes) flush(out);
}

void Printer::flush(std::string& out) const {
  if (!out.empty() && settings_.write) settings_.write(out);
  out.clear();
}

// Null unless the site is in folded code, and the caller says which of its functions it meant.
const probes::FoldedFunction* Printer::function_called(const triggers::RawHit& event) {
  if (!event.caller) return nullptr;
  const auto& folded = watch_list_->watches()[event.record.site].site.folded;
  const auto found = std::ranges::find(folded, names_.callee_at(event.caller, event.call),
                                       &probes::FoldedFunction::name);
  return found != folded.end() ? &*found : nullptr;
}

void Printer::print(Batch batch, std::string& out) {
  const uint64_t now = batch.empty() ? monotonic_ns() : batch.back().record.header.time;
  std::vector<stacks::StackPtr> calls;
  std::vector<stacks::StackPtr> branches;
  for (const triggers::RawHit& raw : batch) {
    if (raw.stack) calls.push_back(raw.stack);
    if (raw.branches) branches.push_back(raw.branches);
  }
  names_.prepare(calls, branches);
  for (triggers::RawHit& raw : batch) {
    const probes::Watch& watch = watch_list_->watches()[raw.record.site];
    const probes::FoldedFunction* called = function_called(raw);
    if (called != nullptr && !called->is_wanted) continue;
    const std::string probe =
        called != nullptr
            ? probes::probe_named(watch_list_->requests()[watch.request].probe, called->name)
            : "";
    const Hit event{&watch,
                    called != nullptr ? called->name : watch.site.name,
                    called != nullptr ? probe : probe_names_[raw.record.site],
                    raw.record,
                    std::move(raw.thread_name),
                    std::move(raw.data),
                    names_.find(raw.stack),
                    names_.find(raw.branches)};
    if (settings_.view == TraceView::ends && event.is_return() && event.plan().decides_on_return) {
      Hit entry = event;
      entry.record.phase = abi::PHASE_ENTRY;
      entry.record.header.time = event.start_ns();
      entry.branches = nullptr;
      write(entry, out);
    }
    write(event, out);
  }
  writer_->pass_time(now, out);
}

void Printer::print(const triggers::Summary& summary, std::string& out) {
  std::vector<stacks::StackPtr> stacks;
  for (const triggers::Summary::Row& row : summary.rows) {
    if (row.stack) stacks.push_back(row.stack);
  }
  names_.prepare(stacks, {});
  const bool is_json = settings_.encoding == TraceEncoding::json;
  const SummarySettings& wanted = settings_.summary;
  const std::vector<SummaryRow> rows =
      rows_of(summary, watch_list_->watches(), probe_names_, names_, {wanted.most_rows, !is_json});
  if (is_json) {
    out +=
        summary_as_json(rows, wanted.period_ns != 0 ? std::optional(summary.end_ns) : std::nullopt);
  } else {
    if (wanted.period_ns != 0) {
      out += fmt::format(
          "{}--- {:.2f} s ---\n", has_written_rows_ ? "\n" : "",
          static_cast<double>(summary.end_ns - std::min(summary.end_ns, origin_ns_)) / kSecond);
    }
    const bool names_probes =
        watch_list_->watches()[0].plan.columns.empty() ||
        std::ranges::count(probe_names_, probe_names_[0]) != std::ssize(probe_names_);
    out += settings_.view == TraceView::histograms
               ? summary_as_histograms(rows, wanted.sum)
               : summary_as_text(rows, wanted.sum, names_probes);
  }
  has_written_rows_ = has_written_rows_ || !rows.empty();
}

void Printer::run() {
  std::string out = settings_.with_heading ? text_heading(settings_.view == TraceView::tree) : "";
  while (written_ < settings_.most_events) {
    std::optional<Item> item = next_item();
    if (!item) break;
    std::visit([&](auto& each) { print(std::move(each), out); }, *item);
    flush(out);
  }
  writer_->pass_time(UINT64_MAX, out);
  flush(out);
}

void Printer::finish() {
  close_queue();
  thread_.join();
  thread_.check();
  if (written_ == 0 && !has_written_rows_) log_.notice("no events");
  if (lost_ > 0) {
    log_.warn("lost {} events, buffer full: try a larger --buffer, a condition or --by",
              format_count(lost_));
  }
  if (dropped_ > 0 && written_ < settings_.most_events) {
    log_.warn("lost {} events, output too slow: write to a file, or try a condition or --by",
              format_count(dropped_));
  }
}

}  // namespace unspool::trace
