#include "unspool/tracer.h"

#include <fcntl.h>
#include <sys/eventfd.h>

#include "api/capture_state.h"
#include "base/clock.h"
#include "target/search_area.h"
#include "trace/printer.h"

namespace unspool {
namespace {

// This is time enough for an event to get from its timestamp into its ring.
constexpr uint64_t kReorderTime = 5 * kMillisecond;

static_assert(TraceSettings::kMostStringBytes == probes::kMaxTextLimit);

bool is_summary(const TraceSettings& settings) {
  return settings.view == TraceView::histograms || settings.view == TraceView::counts;
}

// Returns the field that a histogram measures. It is empty if the histogram is of durations.
std::string measured_field(const SummarySettings& summary) {
  return summary.histogram == "duration" ? "" : summary.histogram;
}

void check(const TraceSettings& settings) {
  const auto refuse_unless = [](bool is_fine, std::string_view problem) {
    if (!is_fine) throw Error(ErrorKind::usage, "{}", problem);
  };
  target::check_target(settings.options.target);
  refuse_unless(!settings.probes.empty(), "there is no probe to trace");
  refuse_unless(!settings.on_event != !settings.write, "give either on_event or write");
  const bool is_plain = settings.view == TraceView::events;
  refuse_unless(settings.write || is_plain || settings.view == TraceView::ends,
                "a tree or a summary has no events for on_event");
  refuse_unless(settings.encoding != TraceEncoding::perfetto || is_plain,
                "a Perfetto trace has no other view");
  refuse_unless(settings.encoding != TraceEncoding::json || settings.view != TraceView::tree,
                "a tree can't be JSON");
  refuse_unless(settings.string_bytes >= 1 && settings.string_bytes <= probes::kMaxTextLimit,
                fmt::format("string_bytes must be from 1 to {}", probes::kMaxTextLimit));
  const SummarySettings& summary = settings.summary;
  refuse_unless(
      is_summary(settings) || (summary.by.empty() && summary.sum.empty() && summary.period_ns == 0),
      "only the views counts and histograms make a summary");
  refuse_unless(summary.histogram.empty() || settings.view == TraceView::histograms,
                "only the view histograms measures a field");
  refuse_unless(summary.period_ns == 0 || summary.period_ns >= SummarySettings::kShortestPeriodNs,
                "a summary's period must be at least 100ms");
  refuse_unless(!is_summary(settings) || settings.most_events == UINT64_MAX,
                "a summary has no events for most_events to count");
}

void summarise(const TraceSettings& settings, std::vector<probes::Request>& requests) {
  // The kernel, which does the counting, matches only the start of a name.
  const std::string& comm = settings.options.target.comm;
  if (!comm.empty() && (!comm.ends_with('*') || comm.find_first_of("*?[\\") != comm.size() - 1)) {
    throw Error(ErrorKind::usage, "in a summary, --comm can match only the start of a name")
        .with_remedy(R"(write --comm 'NAME*', or the condition comm ~ "GLOB")");
  }
  const SummarySettings& summary = settings.summary;
  const probes::SummaryText text{summary.by, summary.sum, measured_field(summary)};
  for (probes::Request& request : requests) probes::add_summary(request, text);
}

// Whether every call is to be followed to its return, whatever its fields are.
bool pairs_every_call(const TraceSettings& settings) {
  if (settings.view == TraceView::histograms) return measured_field(settings.summary).empty();
  return settings.view == TraceView::ends || settings.view == TraceView::tree ||
         settings.encoding == TraceEncoding::perfetto;
}

stacks::Options capture_options(const TraceSettings& settings) {
  stacks::Options options{settings.options, settings.symbols.debug_dirs, kReorderTime};
  options.forgets_stacks = true;
  options.reads_labels = false;
  options.target.exclude_self = true;
  return options;
}

std::shared_ptr<const probes::WatchList> select_probes(const TraceSettings& settings, Log& log) {
  check(settings);
  std::vector<probes::Request> requests;
  requests.reserve(settings.probes.size());
  for (const std::string& text : settings.probes) requests.push_back(probes::parse_request(text));
  if (is_summary(settings)) summarise(settings, requests);
  const stacks::Options options = capture_options(settings);
  const probes::WatchOptions how{.search_area = target::search_area_of(options.target),
                                 .debug_folders = options.debug_folders,
                                 .text_limit = settings.string_bytes,
                                 .errors_only = settings.errors_only,
                                 .always_pair = pairs_every_call(settings)};
  return std::make_shared<const probes::WatchList>(std::move(requests), how, log);
}

}  // namespace

class Tracer::Tracing final : public State {
 public:
  explicit Tracing(const TraceSettings& settings)
      : log_(settings.messages),
        watch_list_(select_probes(settings, log_)),
        printer_(watch_list_, settings, log_, [this] { eventfd_write(finished_.get(), 1); }),
        session_(capture_options(settings), plan(settings), log_) {
    finished_.reset(fcntl(session_.finished_fd(), F_DUPFD_CLOEXEC, 0));
    if (!finished_) throw Error::from_errno("can't start tracing");
  }

  capture::Session& session() override { return session_; }
  void on_start() override { printer_.start(); }
  trace::Printer& printer() { return printer_; }

 private:
  triggers::EventPlan plan(const TraceSettings& settings) {
    triggers::EventPlan planned;
    planned.triggers.push_back(
        is_summary(settings)
            ? triggers::make_summary_trigger(watch_list_, settings.summary.period_ns, printer_)
            : triggers::make_trace_trigger(watch_list_, trace::detail_for(settings.view),
                                           printer_));
    return planned;
  }

  Log log_;
  std::shared_ptr<const probes::WatchList> watch_list_;
  UniqueFd finished_;  // A copy of the session's, because the printer's thread outlives that.
  trace::Printer printer_;
  capture::Session session_;
};

Tracer::Tracer(const TraceSettings& settings) : Capture(std::make_unique<Tracing>(settings)) {}

void Tracer::finish() {
  stop();
  dynamic_cast<Tracing&>(state()).printer().finish();
}

}  // namespace unspool
