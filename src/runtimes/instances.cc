#include "runtimes/instances.h"

#include <algorithm>
#include <utility>

namespace unspool::runtimes {
namespace {

using process::Mapping;
using process::Pid;

bool is_still_mapped(const process::Process& process, const Mapping& mapping) {
  const Mapping* now = process.space->find(mapping.start);
  return now != nullptr && now->has_same_code_as(mapping);
}

}  // namespace

void Instances::expect(const process::MappedFile& executable) {
  const auto builds = files_.runtimes_in(executable, publisher_.process != nullptr);
  if (!builds.empty()) publish_program(executable, executable, *builds.front());
}

void Instances::on_mapping(const process::Process& process, const process::MapsEntry& entry,
                           const Mapping& mapping) {
  adopt_from_file(process, mapping, false);
  adopt_without_file(process.pid, entry, mapping);
  for (const auto& resident : in(process.pid)) resident->instance->on_mapping(entry);
}

void Instances::on_process(process::ProcessChange change, const process::Process& process) {
  using process::ProcessChange;
  if (change == ProcessChange::started && !entries_.empty()) {
    // Runtimes without a file wait until their code is sampled, since most children soon exec.
    for (const auto& [end, inherited] : process.space->mappings()) {
      adopt_from_file(process, inherited, true);
    }
  } else if (change == ProcessChange::executed || change == ProcessChange::ended) {
    const auto ended = entries_.extract(process.pid);
    if (!ended) return;
    for (const auto& resident : ended.mapped().residents) resident->instance->on_end();
    ended.mapped().residents.clear();
    publish(process.pid, ended.mapped());
  }
}

void Instances::on_text(const abi::text_record& record, ByteSpan piece) {
  const Pid pid = record.header.pid;
  for (const auto& resident : in(pid)) {
    if (!resident->has_identity(record.runtime)) continue;
    if (record.part == abi::TEXT_UNREADABLE) {
      // The kernel's walker can't fault a page in, but we can, for the next sample.
      std::array<uint8_t, abi::TEXT_PIECE_SIZE> ignored{};
      services_.system.read_memory(record.header.tid, RuntimeAddress(record.detail), ignored);
    }
    resident->add_text(readers_[record.header.slot], record, piece);
    if (resident->functions.is_full()) {
      resident->functions.start_afresh(++last_generation_);
      publish(pid, entries_.at(pid));
    }
  }
}

bool Instances::take_changes(Pid pid) {
  bool has_changed = false;
  for (const auto& resident : in(pid)) has_changed |= resident->instance->take_change();
  if (has_changed) publish(pid, entries_.at(pid));
  return has_changed;
}

std::string_view Instances::thread_name(Pid pid, Pid tid, std::string_view comm, uint64_t time) {
  for (const auto& resident : in(pid)) {
    const std::string_view name = resident->instance->thread_name(tid, comm, time);
    if (!name.empty()) return name;
  }
  return comm;
}

bool Instances::names_from_memory(Pid pid) const {
  return std::ranges::any_of(
      in(pid), [](const auto& resident) { return resident->instance->names_from_memory(); });
}

bool Instances::lacks_runtime(Pid pid, std::span<const process::MappedFilePtr> files,
                              uint64_t time) const {
  if (files_.has_unknown_runtime(files)) return true;
  return publisher_.load_deferred && std::ranges::any_of(in(pid), [&](const auto& resident) {
           // Only listed frames are lost meanwhile: user space runs an unwind hook after a
           // hand-off.
           const ListedRuntime& listed = *resident->build->listed;
           return listed.is_deferred() && listed.lists_frames() &&
                  time < publisher_.load_deferred() &&
                  std::ranges::count(files, resident->mapping.file) > 0;
         });
}

std::vector<Pid> Instances::pids() const {
  std::vector<Pid> pids;
  pids.reserve(entries_.size());
  for (const auto& [pid, entry] : entries_) pids.push_back(pid);
  return pids;
}

bool Instances::has_layouts(Pid pid) const {
  const auto found = entries_.find(pid);
  return found != entries_.end() && found->second.published != 0;
}

std::span<const std::unique_ptr<Resident>> Instances::in(Pid pid) const {
  const auto found = entries_.find(pid);
  if (found == entries_.end()) return {};
  return found->second.residents;
}

Resident* Instances::claimant(Pid pid, const Mapping& mapping, RuntimeAddress address) {
  if (!mapping.file) adopt_without_file(pid, {}, mapping);
  for (const auto& resident : in(pid)) {
    const std::optional<Claim> claim = resident->instance->claim_in(mapping, address);
    if (claim && claim->start <= address) return resident.get();
  }
  return nullptr;
}

std::vector<Instances::KernelClaim> Instances::claims_in(Pid pid, const Mapping& mapping) {
  if (!mapping.file) adopt_without_file(pid, {}, mapping);
  std::vector<KernelClaim> claims;
  for (RuntimeAddress from = mapping.start; from < mapping.end; from = claims.back().range.end) {
    std::optional<KernelClaim> next;
    RuntimeAddress limit = mapping.end;  // Where the nearest claim of an earlier runtime starts.
    for (const auto& resident : in(pid)) {
      std::optional<Claim> claim = resident->instance->claim_in(mapping, from);
      if (!claim) continue;
      claim->start = std::max(claim->start, from);
      claim->end = std::min(claim->end, limit);
      if (claim->start >= claim->end) continue;
      next = {*claim, resident->build->listed->kind};
      limit = claim->start;
    }
    if (!next) break;
    claims.push_back(*next);
  }
  return claims;
}

Resident* Instances::find(Pid pid, const ListedRuntime& listed) const {
  for (const auto& resident : in(pid)) {
    if (resident->build->listed == &listed) return resident.get();
  }
  return nullptr;
}

void Instances::adopt_from_file(const process::Process& process, const Mapping& mapping,
                                bool is_inherited) {
  if (!mapping.file) return;
  for (const BuildPtr& build : files_.runtimes_in(*mapping.file, publisher_.process != nullptr)) {
    const Resident* old = find(process.pid, *build->listed);
    if (old != nullptr && is_still_mapped(process, old->mapping)) continue;
    attach(process.pid, build, mapping);
    // The kernel keeps one runtime for each executable, and the first is the likeliest to be met.
    if (is_inherited || entries_.at(process.pid).published != 1) continue;
    if (publish_program(*mapping.file, *mapping.file, *build)) continue;
    // The runtime is in a library, so one of the process's other files is its executable.
    for (const auto& [end, other] : process.space->mappings()) {
      if (other.file && publish_program(*other.file, *mapping.file, *build)) break;
    }
  }
}

void Instances::adopt_without_file(Pid pid, const process::MapsEntry& entry,
                                   const Mapping& mapping) {
  for (const ListedRuntime& listed : runtimes_) {
    if (listed.recogniser.in_mapping == nullptr || find(pid, listed) != nullptr) continue;
    if (std::unique_ptr<Runtime> runtime = listed.recogniser.in_mapping(entry, mapping)) {
      attach(pid, std::make_shared<const Build>(Build{&listed, std::move(runtime)}), mapping);
    }
  }
}

void Instances::attach(Pid pid, BuildPtr build, const Mapping& mapping) {
  const auto row_of = [](const auto& resident) { return resident->build->listed; };
  std::unique_ptr<Instance> instance = build->runtime->attach(pid, mapping, services_);
  if (build->listed->is_deferred() && publisher_.load_deferred) publisher_.load_deferred();
  Entry& entry = entries_[pid];
  auto position = std::ranges::lower_bound(entry.residents, build->listed, {}, row_of);
  if (position != entry.residents.end() && row_of(*position) == build->listed) {
    (*position)->instance->on_end();
    position = entry.residents.erase(position);
  }
  entry.residents.insert(
      position, std::make_unique<Resident>(Resident{std::move(build), mapping, std::move(instance),
                                                    FunctionTable(++last_generation_)}));
  publish(pid, entry);
}

void Instances::publish(Pid pid, Entry& entry) const {
  std::vector<abi::runtime> runtimes;
  for (const auto& resident : entry.residents) {
    resident->update_published();
    if (const auto& told = resident->published) runtimes.push_back(*told);
  }
  if (!publisher_.process) return;
  if (runtimes.size() > abi::MAX_RUNTIMES_IN_PROCESS) {
    services_.log.warn("a process has over {} runtimes, so the rest show only native frames",
                       int{abi::MAX_RUNTIMES_IN_PROCESS});
    runtimes.resize(abi::MAX_RUNTIMES_IN_PROCESS);
  }
  const auto count = static_cast<uint16_t>(runtimes.size());
  // The kernel reads from the first key on, so each key is there before the one that leads to it.
  for (uint32_t index = std::max<uint32_t>(std::exchange(entry.published, count), count);
       index-- > 0;) {
    if (index < count) runtimes[index].count = count;
    publisher_.process({pid, index}, index < count ? &runtimes[index] : nullptr);
  }
}

// Returns false if `executable` is not one, or if the kernel can't find the runtime by itself.
bool Instances::publish_program(const process::MappedFile& executable,
                                const process::MappedFile& holder, const Build& build) const {
  const std::optional<Layout> layout = build.runtime->fixed_layout();
  if (!executable.elf || !layout || !publisher_.program) return false;
  const auto program = describe_program(*executable.elf, *holder.elf, build.for_kernel(*layout));
  if (program) publisher_.program(*program);
  return program.has_value();
}

}  // namespace unspool::runtimes
