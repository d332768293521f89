#pragma once

#include <absl/container/flat_hash_map.h>

#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "process/process_table.h"
#include "runtimes/programs.h"
#include "runtimes/resident.h"

namespace unspool::runtimes {

// Keeps an Instance for each runtime in each process, and tells the kernel of their layouts. Only
// the thread that handles records calls it, in order of time.
class Instances {
 public:
  using Residents = std::vector<std::unique_ptr<Resident>>;  // In the order of the list.

  struct Publisher {
    // Tells the kernel of one of a process's runtimes, or with null that there is none at that key.
    std::function<void(abi::runtime_key, const abi::runtime*)> process;
    // Tells the kernel how to find a runtime in processes that we have yet to hear of.
    std::function<void(const Program&)> program;
    // Has the kernel given the deferred runtimes' hooks, and returns the time from which it has had
    // them. It is null if the kernel has had them all along.
    std::function<uint64_t()> load_deferred;
  };

  struct KernelClaim {
    Claim range;
    uint8_t kind = 0;  // An abi::runtime_kind.
  };

  Instances(std::vector<ListedRuntime> runtimes, Services services)
      : runtimes_(std::move(runtimes)),
        services_(std::move(services)),
        files_(runtimes_, services_.log) {}
  Instances(const Instances&) = delete;
  Instances& operator=(const Instances&) = delete;

  std::span<const ListedRuntime> runtimes() const { return runtimes_; }
  // Until this is called, runtimes that list their frames are left out: only the kernel can do
  // that.
  void publish_to(Publisher publisher) { publisher_ = std::move(publisher); }
  // Prepares the kernel for the first process of an executable, if that holds a runtime.
  void expect(const process::MappedFile& executable);

  void on_mapping(const process::Process& process, const process::MapsEntry& entry,
                  const process::Mapping& mapping);
  void on_process(process::ProcessChange change, const process::Process& process);
  void on_text(const abi::text_record& record, ByteSpan piece);
  // Publishes the layouts that have changed. Returns true if the process needs a new view.
  bool take_changes(process::Pid pid);

  // Returns a runtime's name for the thread, or else `comm`, which the kernel called it at `time`.
  // The result is valid until the next call.
  std::string_view thread_name(process::Pid pid, process::Pid tid, std::string_view comm,
                               uint64_t time);

  // Whether any runtime in the process names its frames by reading the process.
  bool names_from_memory(process::Pid pid) const;
  // Whether a stack that has frames in these files lacks those of a runtime: one that we don't
  // know, or whose hooks the kernel did not have at `time`.
  bool lacks_runtime(process::Pid pid, std::span<const process::MappedFilePtr> files,
                     uint64_t time) const;

  // The processes that have any runtime.
  std::vector<process::Pid> pids() const;
  // Whether the kernel has been told of any runtime in the process.
  bool has_layouts(process::Pid pid) const;
  // The result is valid until the next call of a function that is not const.
  std::span<const std::unique_ptr<Resident>> in(process::Pid pid) const;
  // Returns the runtime that has claimed `address`, which is in `mapping`, or null.
  Resident* claimant(process::Pid pid, const process::Mapping& mapping, RuntimeAddress address);
  // Returns every claimed range of `mapping`, in order and without overlaps.
  std::vector<KernelClaim> claims_in(process::Pid pid, const process::Mapping& mapping);

 private:
  struct Entry {
    Residents residents;
    uint32_t published = 0;  // How many keys the kernel has for the process.
  };

  Resident* find(process::Pid pid, const ListedRuntime& listed) const;
  void adopt_from_file(const process::Process& process, const process::Mapping& mapping,
                       bool is_inherited);
  void adopt_without_file(process::Pid pid, const process::MapsEntry& entry,
                          const process::Mapping& mapping);
  void attach(process::Pid pid, BuildPtr build, const process::Mapping& mapping);
  void publish(process::Pid pid, Entry& entry) const;
  bool publish_program(const process::MappedFile& executable, const process::MappedFile& holder,
                       const Build& build) const;

  std::vector<ListedRuntime> runtimes_;
  Services services_;
  KnownFiles files_;
  Publisher publisher_;
  absl::flat_hash_map<process::Pid, Entry> entries_;
  absl::flat_hash_map<uint32_t, DescriptionReader> readers_;  // By slot.
  uint64_t last_generation_ =
      0;  // Generation zero is for runtimes that the kernel found by itself.
};

}  // namespace unspool::runtimes
