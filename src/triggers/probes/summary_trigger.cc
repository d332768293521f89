#include <bpf/bpf.h>

#include <algorithm>

#include "base/clock.h"
#include "triggers/probes/probe_trigger.h"
#include "triggers/probes/trace_trigger.h"

namespace unspool::triggers {
namespace {

// A hit that finds the kernel's map full is sent whole, so these sizes only decide the cost.
constexpr uint64_t kBucketsPerSite = 640;  // These span from a nanosecond to an hour.
constexpr uint64_t kTalliesPerSite = 4;
constexpr uint64_t kMostTallies = 1 << 17;
// A period is read this long after its end, by when every program that began in it has finished.
constexpr uint64_t kSettlingTime = 50 * kMillisecond;

// Has the kernel count the probes' hits by key, and passes on a summary for each period. The
// collection thread calls it under the collector's lock.
class SummaryTrigger final : public ProbeTrigger {
 public:
  SummaryTrigger(std::shared_ptr<const probes::WatchList> watch_list, uint64_t period_ns,
                 TraceListener& listener)
      : ProbeTrigger(std::move(watch_list), abi::OUTPUT_SUMMARIES, 0),
        period_ns_(period_ns),
        listener_(listener) {}

  TriggerNeeds configure(kernel::BpfObject& bpf, Workspace& workspace) override {
    uint64_t tallies = 0;
    for (const probes::Watch& watch : watches()) {
      const bool has_key = !watch.plan.columns.empty() || watch.plan.shows_stack;
      tallies += has_key ? kMostTallies : watch.plan.measured ? kBucketsPerSite : kTalliesPerSite;
    }
    bpf.set_max_entries("summaries", std::min(tallies, kMostTallies));
    bpf.set_max_entries("summary_spills", 2 * watches().size());
    return ProbeTrigger::configure(bpf, workspace);
  }

  void attach() override {
    ProbeTrigger::attach();
    if (period_ns_ != 0) period_end_ = monotonic_ns() + period_ns_;
  }

  // Every stack of this trigger comes by key, so this is never called.
  void on_stack(const stacks::Stack& /*stack*/, const stacks::Occurrence& /*occurrence*/) override {
  }

  void on_record(const abi::record_header& /*header*/, ByteSpan bytes) override {
    ByteReader reader(bytes);
    const auto record = reader.read<abi::probe_record>();
    const probes::Plan& plan = watches().at(record.site).plan;
    const ByteSpan data = reader.take(plan.size);
    const bool is_of_ended =
        ended_at_ && ByteReader(data).read<abi::summary_key>().period != period_;
    (is_of_ended ? ended_ : current_)
        .add_hit(plan, record, data,
                 plan.shows_stack ? workspace().stacks.find(record.call.stack) : nullptr);
  }

  uint64_t next_batch_due() const override {
    return ended_at_ ? *ended_at_ + kSettlingTime : period_end_;
  }

  // Every record from before `now` has been handled, and the clock is a little past that.
  void on_batch_end(uint64_t now) override {
    ProbeTrigger::on_batch_end(now);
    if (ended_at_ && now >= *ended_at_ + kSettlingTime) pass_on_ended();
    if (ended_at_ || monotonic_ns() < period_end_) return;
    bpf().store(".data.summaries", uint32_t{++period_});
    ended_ = std::exchange(current_, {});
    ended_at_ = monotonic_ns();
    while (period_end_ <= *ended_at_) period_end_ += period_ns_;
  }

  void finish(uint64_t now) override {
    if (ended_at_) pass_on_ended();
    take_tallies(current_, true);
    listener_.on_summary(current_.take(now));
    listener_.on_finish(read_counters().lost);
    warn_of_misses();
  }

 private:
  void pass_on_ended() {
    take_tallies(ended_, false);
    listener_.on_summary(ended_.take(std::exchange(ended_at_, std::nullopt).value()));
  }

  void take_tallies(SummaryBuilder& builder, bool is_last) {
    std::vector<abi::summary_key> taken;
    for (const auto& [key, tally] :
         bpf().entries<abi::summary_key, abi::summary_tally>("summaries")) {
      if (!is_last && key.period == period_) continue;
      builder.add_tally(watches().at(key.site).plan, key, tally);
      taken.push_back(key);
    }
    auto count = static_cast<uint32_t>(taken.size());
    if (!is_last && count > 0)
      bpf_map_delete_batch(bpf().map_fd("summaries"), taken.data(), &count, nullptr);

    for (const auto& [index, tally] :
         bpf().entries<uint32_t, abi::summary_tally>("summary_spills")) {
      if (tally.count == 0 || (!is_last && index % 2 == period_ % 2U)) continue;
      builder.add_spill(watches().at(index / 2).plan, index / 2, tally);
      const abi::summary_tally empty{};
      bpf_map_update_elem(bpf().map_fd("summary_spills"), &index, &empty, BPF_ANY);
    }
  }

  uint64_t period_ns_;
  TraceListener& listener_;
  uint8_t period_ = 0;
  uint64_t period_end_ = UINT64_MAX;
  SummaryBuilder current_;
  SummaryBuilder ended_;
  std::optional<uint64_t> ended_at_;  // Set while the period before this one waits to be read.
};

}  // namespace

std::unique_ptr<Trigger> make_summary_trigger(std::shared_ptr<const probes::WatchList> watch_list,
                                              uint64_t period_ns, TraceListener& listener) {
  return std::make_unique<SummaryTrigger>(std::move(watch_list), period_ns, listener);
}

}  // namespace unspool::triggers
