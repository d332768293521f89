#include <bpf/bpf.h>
#include <bpf/libbpf.h>

#include <array>
#include <map>
#include <ranges>

#include "base/clock.h"
#include "capture/backend.h"
#include "capture/bpf_setup.h"
#include "capture/deferred_runtimes.h"
#include "elf/dynamic.h"
#include "kernel/bpf_ring.h"
#include "kernel/runtime_publisher.h"
#include "kernel/tally_reader.h"
#include "kernel/view_publisher.h"
#include "stacks/record_reader.h"
#include "target/cpus.h"
#include "target/rights.h"

namespace unspool::capture {
namespace {

using Triggers = std::vector<std::unique_ptr<triggers::Trigger>>;

// Hand-offs pile up while earlier ones are walked, so the view that ends them can't always wait for
// the end of the batch.
constexpr uint64_t kLongestViewDelay = 5 * kMillisecond;

uint64_t time_of(ByteSpan record) { return ByteReader(record).read<abi::record_header>().time; }

triggers::TriggerNeeds load_programs(kernel::BpfObject& bpf, triggers::Workspace& workspace,
                                     const Triggers& triggers) {
  triggers::TriggerNeeds all;
  for (const auto& trigger : triggers) {
    const triggers::TriggerNeeds needs = trigger->configure(bpf, workspace);
    all.named_stacks |= needs.named_stacks;
    all.preemptible |= needs.preemptible;
    all.tables_in_advance |= needs.tables_in_advance;
    std::ranges::copy(needs.libraries, std::back_inserter(all.libraries));
  }
  configure_shared_programs(bpf, workspace, all);
  bpf.load();
  return all;
}

// Loads the BPF programs, reads their rings, and keeps the kernel's tables and views up to date as
// stacks come in. Backend says which threads call it.
class BpfBackend final : public Backend, private stacks::RecordReader::Listener {
 public:
  BpfBackend(triggers::Workspace& workspace, Triggers triggers)
      : workspace_(workspace),
        source_(choose_bpf_object(workspace, triggers)),
        bpf_(workspace.options.btf_path, workspace.log, source_),
        deferred_(bpf_, workspace.options.btf_path, workspace.log),
        triggers_(std::move(triggers)),
        needs_(load_programs(bpf_, workspace, triggers_)),
        arena_(bpf_.map_fd("segments"), workspace.options.memory_bytes / 2),
        tables_(arena_, workspace.frame_info, workspace.options.cache_folder, workspace.log),
        views_(bpf_.map_fd("views"), arena_, tables_, workspace.processes, workspace.runtimes),
        reader_(workspace, *this) {
    tables_.loader().request_room();
    const std::vector<uint32_t> cpus = target::online_cpus();
    ring_bytes_ = ring_bytes(workspace.options, needs_, cpus.size());
    add_rings(cpus);
    if (needs_.named_stacks) tallies_.emplace(bpf_);
    for (const auto& trigger : triggers_) by_id_.at(trigger->id()) = trigger.get();
    runtimes::Instances::Publisher publisher =
        kernel::runtime_publisher(bpf_, views_, workspace.log);
    if (source_ == kernel::BpfObject::Source::starter)
      publisher.load_deferred = [this] { return deferred_.load(); };
    workspace.runtimes.publish_to(std::move(publisher));
  }

  std::string_view name() const override { return "bpf"; }
  perf::PerfReach reach() const override { return perf::PerfReach::cpus; }

  void start() override {
    tables_.loader().wait_until_idle();
    const process::Child* child = workspace_.target.child();
    if (child != nullptr && workspace_.options.unwind == unwind::Method::tables) {
      preload_command(*child);
    }
    if (needs_.tables_in_advance) {
      preload_processes();
      tables_.loader().wait_until_idle();
    }
    links_ = attach_shared_programs(bpf_, workspace_);
    for (const auto& trigger : triggers_) trigger->attach();
  }

  void stop() override {
    // The clock comes last, and counts on the scheduler's trigger for as long as it ticks.
    for (const auto& trigger : std::views::reverse(triggers_)) trigger->detach();
    links_.clear();
  }

  void add_cpus(const std::vector<uint32_t>& cpus) override {
    add_rings(cpus);
    for (const auto& trigger : triggers_) trigger->add_cpus(workspace_.target.wanted_among(cpus));
  }

  std::vector<int> fds() const override {
    std::vector<int> fds;
    fds.reserve(rings_.size());
    for (const auto& [cpu, ring] : rings_) fds.push_back(ring.fd());
    return fds;
  }

  void read(stacks::Timeline& timeline) override {
    views_due_ = monotonic_ns() + kLongestViewDelay;
    for (auto& [cpu, ring] : rings_) {
      ring.read([&](ByteSpan record) { timeline.add(time_of(record), *this, record); });
    }
  }

  void handle(ByteSpan record) override {
    reader_.handle(record);
    if (views_.has_wanted() && monotonic_ns() >= views_due_) {
      publish_views(time_of(record));
    }
  }

  void on_process(process::ProcessChange change, const process::Process& process) override {
    using process::ProcessChange;
    if (change == ProcessChange::code_replaced || change == ProcessChange::ended) {
      views_.withdraw(process.pid);
    }
    if (process.is_outsider) return;
    for (const auto& trigger : triggers_) trigger->on_process(change, process);
  }

  void on_batch_end(uint64_t now) override {
    publish_views(now);
    if (tallies_)
      tallies_->poll(now, std::bind_front(&stacks::RecordReader::handle_tally, &reader_));
    for (const auto& trigger : triggers_) trigger->on_batch_end(now);
    const bool forgets = workspace_.options.forgets_stacks || workspace_.stacks.has_many_contexts();
    if (tallies_ && forgets && workspace_.stacks.is_due_to_age(now)) age_stacks(now);
  }

  uint64_t next_batch_due() const override {
    uint64_t due = UINT64_MAX;
    for (const auto& trigger : triggers_) due = std::min(due, trigger->next_batch_due());
    return due;
  }

  void finish(uint64_t now) override {
    if (tallies_)
      tallies_->take_all(now, std::bind_front(&stacks::RecordReader::handle_tally, &reader_));
    for (const auto& trigger : triggers_) {
      trigger->finish(now);
      delivered_ += trigger->samples_in_own_records();
    }
    // The kernel keeps its own count of samples taken, so any that never reached us count as lost.
    const uint64_t taken = read_counters().taken;
    report_lost(taken - std::min(taken, delivered_));
  }

  void on_take(uint64_t now) override {
    for (const auto& trigger : triggers_) trigger->on_take(now);
    report_lost(read_counters().lost);
  }

  void limit_tables(uint64_t bytes) override { arena_.set_budget(bytes); }

  uint64_t kernel_bytes() const override {
    return bpf_.map_bytes() + arena_.bytes() + (rings_.size() * ring_bytes_);
  }

 private:
  void add_rings(const std::vector<uint32_t>& cpus) {
    std::vector<int> fds_by_cpu(cpus.back() + 1, -1);
    for (const uint32_t cpu : cpus) {
      const auto [entry, is_new] = rings_.try_emplace(cpu, ring_bytes_);
      if (is_new) fds_by_cpu[cpu] = entry->second.fd();
    }
    kernel::install_inner_maps(bpf_.map_fd("rings"), fds_by_cpu);
  }

  void on_walk(const abi::stack_record& record, const stacks::Stack& stack) override {
    if (workspace_.options.unwind != unwind::Method::tables) return;
    for (const process::MappedFilePtr& file : stack.files) tables_.use(file, record.header.time);
    if (record.outcome == abi::WALK_HANDED_OFF || record.outcome == abi::WALK_NO_ROOM) {
      views_.want(record.header.pid);
    }
  }

  void on_tally(const stacks::Stack& stack, uint64_t time) override {
    for (const process::MappedFilePtr& file : stack.files) tables_.use(file, time);
  }

  void on_sample(abi::trigger_id trigger, const stacks::Stack& stack,
                 const stacks::Occurrence& occurrence) override {
    delivered_ += occurrence.count;
    by_id_.at(trigger)->on_stack(stack, occurrence);
  }

  void on_view_dropped(Pid pid) override { views_.withdraw(pid); }

  void on_trigger_record(const abi::record_header& header, ByteSpan record) override {
    by_id_.at(header.trigger)->on_record(header, record);
  }

  void publish_views(uint64_t now) {
    if (tables_.update(now)) views_.withdraw_all();
    views_.publish_wanted();
    views_due_ = monotonic_ns() + kLongestViewDelay;
  }

  void age_stacks(uint64_t now) {
    for (const auto& trigger : triggers_) trigger->use_held_stacks();
    std::vector<uint32_t> indices;
    for (const uint64_t key : workspace_.stacks.age(now))
      indices.push_back(key >> (64 - abi::SENT_STACK_BITS));
    const std::vector<uint64_t> unsent(indices.size());
    auto count = static_cast<uint32_t>(indices.size());
    bpf_map_update_batch(bpf_.map_fd("sent_stacks"), indices.data(), unsent.data(), &count,
                         nullptr);
  }

  // The command is likely to use the same loader and libc as we do, and their tables are worth
  // waiting a few milliseconds for. Its executable may be huge, so that only gets a head start.
  void preload_command(const process::Child& child) {
    for (const process::MapsEntry& entry : process::read_maps(child.pid()).entries) {
      const bool is_basic =
          entry.path.ends_with("/libc.so.6") || entry.path.find("/ld-linux") != std::string::npos;
      if (entry.executable && is_basic) preload(entry.path);
    }
    for (const std::string& library : needs_.libraries) preload(library);
    tables_.loader().wait_until_idle();
    preload(child.executable());
  }

  void preload(const std::string& path) {
    try {
      const process::MappedFilePtr file = workspace_.processes.files().open(path);
      workspace_.runtimes.expect(*file);
      tables_.use(file, monotonic_ns());
    } catch (const Error& error) {
      workspace_.log.verbose("{}", error.what());
    }
  }

  void preload_processes() {
    for (const Pid pid : workspace_.target.options().pids) {
      for (const auto& [end, mapping] : workspace_.processes.get(pid).space->mappings()) {
        if (mapping.file) tables_.use(mapping.file, monotonic_ns());
      }
    }
  }

  abi::counters read_counters() const {
    abi::counters total{};
    std::vector<abi::counters> per_cpu(static_cast<size_t>(libbpf_num_possible_cpus()));
    for (const auto& trigger : triggers_) {
      const uint32_t id = trigger->id();
      if (bpf_map_lookup_elem(bpf_.map_fd("counters"), &id, per_cpu.data()) != 0) continue;
      for (const abi::counters& counters : per_cpu) {
        total.taken += counters.taken;
        total.lost += counters.lost;
      }
    }
    return total;
  }

  void report_lost(uint64_t total) {
    if (total > reported_lost_) workspace_.recorder.add_lost(total - reported_lost_);
    reported_lost_ = std::max(reported_lost_, total);
  }

  triggers::Workspace& workspace_;
  kernel::BpfObject::Source source_;
  kernel::BpfObject bpf_;
  DeferredRuntimes deferred_;
  Triggers triggers_;
  std::array<triggers::Trigger*, abi::TRIGGER_COUNT> by_id_{};
  triggers::TriggerNeeds needs_;
  kernel::Arena arena_;
  kernel::TableStore tables_;
  kernel::ViewPublisher views_;
  stacks::RecordReader reader_;
  std::optional<kernel::TallyReader> tallies_;
  std::map<uint32_t, kernel::BpfRing> rings_;  // By CPU.
  uint64_t ring_bytes_ = 0;
  std::vector<UniqueFd> links_;
  uint64_t views_due_ = 0;
  uint64_t delivered_ = 0;
  uint64_t reported_lost_ = 0;
};

}  // namespace

std::unique_ptr<Backend> make_bpf_backend(triggers::Workspace& workspace, Triggers triggers) {
  if (const std::optional<Error> obstacle = target::bpf_obstacle(workspace.options.btf_path)) {
    throw Error(*obstacle);
  }
  return std::make_unique<BpfBackend>(workspace, std::move(triggers));
}

}  // namespace unspool::capture
