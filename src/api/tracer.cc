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

void check(const TraceSettings& settings) {
  const auto refuse_unless = [](bool is_fine, std::string_view problem) {
    if (!is_fine) throw Error(ErrorKind::usage, "{}", problem);
  };
  target::check_target(settings.options.target);
  refuse_unless(!settings.probes.empty(), "there is no probe to trace");
  refuse_unless(!settings.on_event != !settings.write, "give either on_event or write");
  const bool is_plain = settings.view == TraceView::events;
  refuse_unless(settings.write || is_plain || settings.view == TraceView::ends,
                "a tree or a histogram has no events for on_event");
  refuse_unless(settings.encoding != TraceEncoding::perfetto || is_plain,
                "a Perfetto trace has no other view");
  refuse_unless(settings.encoding != TraceEncoding::json || settings.view != TraceView::tree,
                "a tree can't be JSON");
  refuse_unless(settings.string_bytes >= 1 && settings.string_bytes <= probes::kMaxTextLimit,
                fmt::format("string_bytes must be from 1 to {}", probes::kMaxTextLimit));
}

// With --hist, no event leaves the kernel.
void keep_to_durations(const TraceSettings& settings, std::vector<probes::Request>& requests) {
  if (settings.most_events != UINT64_MAX) {
    throw Error(ErrorKind::usage, "--hist has no events for -n to count").with_remedy("use -d");
  }
  const std::string& comm = settings.options.target.comm;
  if (!comm.empty() && (!comm.ends_with('*') || comm.find_first_of("*?[\\") != comm.size() - 1)) {
    throw Error(ErrorKind::usage, "with --hist, --comm can match only the start of a name")
        .with_remedy(R"(write --comm 'NAME*', or the condition comm == "NAME")");
  }
  for (probes::Request& request : requests) {
    if (!request.fields) request.fields.emplace();
    for (const probes::Field& field : *request.fields) {
      if (field.key == "duration") continue;
      throw probes::mistake_at(request.text, field.span, "--hist shows no field but the duration");
    }
  }
}

stacks::Options capture_options(const TraceSettings& settings) {
  stacks::Options options{settings.options, settings.symbols.debug_dirs, kReorderTime};
  options.forgets_stacks = true;
  options.target.exclude_self = true;
  return options;
}

std::shared_ptr<const probes::WatchList> select_probes(const TraceSettings& settings, Log& log) {
  check(settings);
  std::vector<probes::Request> requests;
  requests.reserve(settings.probes.size());
  for (const std::string& text : settings.probes) requests.push_back(probes::parse_request(text));
  if (settings.view == TraceView::histograms) keep_to_durations(settings, requests);
  const stacks::Options options = capture_options(settings);
  const probes::WatchOptions how{.search_area = target::search_area_of(options.target),
                                 .debug_folders = options.debug_folders,
                                 .text_limit = settings.string_bytes,
                                 .errors_only = settings.errors_only,
                                 .always_pair = settings.view != TraceView::events ||
                                                settings.encoding == TraceEncoding::perfetto};
  return std::make_shared<const probes::WatchList>(std::move(requests), how, log);
}

}  // namespace

class Tracer::Tracing final : public State {
 public:
  explicit Tracing(const TraceSettings& settings)
      : log_(settings.messages),
        watch_list_(select_probes(settings, log_)),
        printer_(watch_list_, settings, log_, [this] { eventfd_write(finished_.get(), 1); }),
        session_(capture_options(settings), plan(settings.view), log_) {
    finished_.reset(fcntl(session_.finished_fd(), F_DUPFD_CLOEXEC, 0));
    if (!finished_) throw Error::from_errno("can't start tracing");
  }

  capture::Session& session() override { return session_; }
  void on_start() override { printer_.start(); }
  trace::Printer& printer() { return printer_; }

 private:
  triggers::EventPlan plan(TraceView view) {
    triggers::EventPlan planned;
    planned.triggers.push_back(
        triggers::make_trace_trigger(watch_list_, trace::detail_for(view), printer_));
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
