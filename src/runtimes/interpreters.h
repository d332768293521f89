#pragma once

#include <absl/container/flat_hash_map.h>

#include "base/log.h"
#include "process/process_table.h"
#include "runtimes/function_table.h"
#include "runtimes/programs.h"
#include "runtimes/resting_thread.h"
#include "runtimes/weave.h"

namespace unspool::runtimes {

// A frame of a stack that has had its interpreted frames put in.
struct MixedFrame {
  const Code* function = nullptr;  // Null for a native frame. Valid until the next record.
  uint64_t position = 0;           // For a native frame, its index.
};

// Knows which processes run an interpreter, and what their functions are called.
class Interpreters {
 public:
  struct Publisher {
    // Tells the walker of a process's runtime, or with null that it has none now.
    std::function<void(process::Pid, const abi::runtime*)> process;
    // Tells it how to find the runtime in the processes that we have yet to hear of.
    std::function<void(const Program&)> program;
  };

  Interpreters(FrameInfoSource frame_info, bool show_dispatch, Log& log)
      : frame_info_(std::move(frame_info)), show_dispatch_(show_dispatch), log_(log) {}

  // Without one, nothing walks interpreted frames.
  void publish_to(Publisher publisher) { publisher_ = std::move(publisher); }

  // Prepares the walker for the first process of an executable, if that holds an interpreter.
  void expect(const process::MappedFile& executable);

  void on_mapping(const process::Process& process, const process::Mapping& mapping);
  void on_process(process::ProcessChange change, const process::Process& process);
  void on_text(const abi::text_record& record, ByteSpan piece);

  bool runs_in(process::Pid pid) const { return instances_.contains(pid); }

  // Each requires runs_in(pid).
  Walk walk(process::Pid pid, const RestingThread& thread, std::span<const NativeFrame> natives);
  std::vector<MixedFrame> mix(process::Pid pid, const Walk& walk,
                              std::span<const NativeFrame> natives);

 private:
  struct Build {
    process::FileIdentity identity;
    std::unique_ptr<Interpreter> interpreter;
    uint32_t fingerprint = 0;  // Copies of the file, as in containers, have the same.
    bool is_studied = false;

    abi::runtime layout() const;
  };
  struct Instance {
    std::shared_ptr<Build> build;
    process::Mapping mapping;
    FunctionTable functions;

    uint64_t identity = 0;  // As RUNTIME_IDENTITY gives it.

    abi::runtime layout() const;
  };

  // Returns the process's new instance, or null if the mapping gives it none.
  const Instance* adopt(const process::Process& process, const process::Mapping& mapping);
  bool publish_program(const process::MappedFile& executable, const process::MappedFile& holder,
                       const Build& build) const;
  std::shared_ptr<Build> recognise(const process::MappedFile& file);
  void publish(process::Pid pid, const Instance& instance) const;
  static void add_text(Instance& instance, DescriptionReader& reader,
                       const abi::text_record& record, ByteSpan piece);

  FrameInfoSource frame_info_;
  bool show_dispatch_;
  Log& log_;
  Publisher publisher_;
  absl::flat_hash_map<process::FileIdentity, std::shared_ptr<Build>> builds_;  // Null: holds none.
  absl::flat_hash_map<process::Pid, Instance> instances_;
  absl::flat_hash_map<uint32_t, DescriptionReader> readers_;  // By slot.
  uint64_t last_generation_ = 0;  // Zero is that of a runtime which the walker found by itself.
};

}  // namespace unspool::runtimes
