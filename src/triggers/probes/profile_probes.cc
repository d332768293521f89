#include "triggers/probes/profile_probes.h"

#include <algorithm>

#include "base/clock.h"
#include "base/text.h"
#include "probes/plans/field_lookup.h"
#include "target/search_area.h"
#include "triggers/probes/open_calls.h"
#include "triggers/probes/probe_trigger.h"

namespace unspool::triggers {
namespace {

using probes::Purpose;

constexpr uint64_t kMostFollowedCalls = 32768;
constexpr uint64_t kReviewPeriod = 100 * kMillisecond;

probes::Request request_for(const std::string& text, Purpose purpose) {
  probes::Request request = probes::parse_request(text);
  if (request.fields) {
    throw probes::mistake_at(text, {text.find('{', request.probe.text.size()), text.rfind('}') + 1},
                             "only 'unspool trace' shows fields");
  }
  if (purpose == Purpose::during && !probes::is_call(request.probe)) {
    throw probes::mistake_at(text, {0, request.probe.text.size()},
                             "--during needs a function or a system call, which has an end");
  }
  request.fields.emplace();
  request.purpose = purpose;
  return request;
}

// The collection thread calls it under the collector's lock.
class ProfileProbeTrigger final : public ProbeTrigger {
 public:
  ProfileProbeTrigger(const std::shared_ptr<const probes::WatchList>& watch_list,
                      std::vector<profile::EventId> events,
                      std::vector<std::optional<profile::EventId>> twins)
      : ProbeTrigger(watch_list, abi::OUTPUT_TALLIES, 0),
        events_(std::move(events)),
        twins_(std::move(twins)) {}

  TriggerNeeds configure(kernel::BpfObject& bpf, Workspace& workspace) override {
    if (std::ranges::count(watches(), Purpose::during, &probes::Watch::purpose) > 0) {
      workspace.recorder.calls().turn_on(twins_);
      bpf.set_max_entries("followed_calls", kMostFollowedCalls);
    }
    open_calls_.emplace(watch_list(), bpf, workspace);
    return ProbeTrigger::configure(bpf, workspace);
  }

  void on_stack(const stacks::Stack& stack, const stacks::Occurrence& occurrence) override {
    workspace().recorder.add(stack, occurrence, events_.at(watches().at(occurrence.event).request),
                             static_cast<int64_t>(occurrence.count));
  }

  void on_record(const abi::record_header& header, ByteSpan bytes) override {
    const auto record = ByteReader(bytes).read<abi::probe_record>();
    const probes::Watch& watch = watches().at(record.site);
    if (watch.purpose == Purpose::during) return end_followed_call(record, watch);
    if (open_calls_->was_overdue(record.call.started)) return;
    raise(record.site, header.time,
          record.phase == abi::PHASE_RETURN
              ? fmt::format("took {} in thread {}", format_duration(record.duration), header.tid)
              : fmt::format("was reached in thread {}", header.tid));
  }

  void on_batch_end(uint64_t now) override {
    ProbeTrigger::on_batch_end(now);
    if (now < next_review_) return;
    next_review_ = now + kReviewPeriod;
    review(now, false);
  }

  void finish(uint64_t now) override {
    review(now, true);
    warn_of_misses();
    if (const uint64_t lost = read_counters().lost) {
      workspace().log.warn("lost {} hits of --during or --when: raise --buffer",
                           format_count(lost));
    }
  }

 private:
  void end_followed_call(const abi::probe_record& record, const probes::Watch& watch) {
    const abi::record_header& header = record.header;
    const abi::probe_call& call = record.call;
    const uint64_t id =
        watch.plan.decides_on_return
            ? abi::id_of_call(abi::caller_of(header.pid, header.tid, call.goroutine), call.started)
            : abi::ANY_CHOSEN_CALL;
    workspace().recorder.calls().end({id, header.pid, header.tid, call.started, header.time},
                                     record.phase != abi::PHASE_REJECTED_RETURN);
  }

  void review(uint64_t now, bool is_ending) {
    open_calls_->review_followed(now, is_ending);
    for (const auto& [site, elapsed] : open_calls_->take_overdue(now)) {
      raise(site, now, fmt::format("has not returned after {}", format_duration(elapsed)));
    }
  }

  void raise(uint32_t site, uint64_t time, std::string_view what) {
    const probes::Watch& watch = watches()[site];
    workspace().alarms.push_back({time, watch_list().requests()[watch.request].text,
                                  fmt::format("{} {}", printable(watch.site.name), what)});
  }

  std::vector<profile::EventId> events_;
  std::vector<std::optional<profile::EventId>> twins_;
  std::optional<OpenCalls> open_calls_;
  uint64_t next_review_ = 0;
};

}  // namespace

std::shared_ptr<const probes::WatchList> find_probes(const ProfileProbes& probes,
                                                     const stacks::Options& options, Log& log) {
  std::vector<probes::Request> requests;
  requests.reserve(probes.counted.size() + probes.alarms.size() + 1);
  for (const std::string& text : probes.counted)
    requests.push_back(request_for(text, Purpose::count));
  for (const std::string& text : probes.alarms)
    requests.push_back(request_for(text, Purpose::alarm));
  if (!probes.during.empty()) requests.push_back(request_for(probes.during, Purpose::during));
  const probes::WatchOptions how{.search_area = target::search_area_of(options.target),
                                 .debug_folders = options.debug_folders};
  return std::make_shared<const probes::WatchList>(std::move(requests), how, log);
}

std::unique_ptr<Trigger> make_profile_probes(
    const std::shared_ptr<const probes::WatchList>& watch_list,
    std::vector<profile::EventId> events, std::vector<std::optional<profile::EventId>> twins) {
  return std::make_unique<ProfileProbeTrigger>(watch_list, std::move(events), std::move(twins));
}

}  // namespace unspool::triggers
