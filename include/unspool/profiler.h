#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>

#include "unspool/messages.h"
#include "unspool/options.h"
#include "unspool/profile.h"

namespace unspool {

struct Settings {
  Options options;
  EventOptions events;
  SymbolOptions symbols;
  bool names_frames = true;  // If not, profiles keep build IDs and offsets, to be named elsewhere.
  Messages messages;
  // Without `names_frames`, still name what no server could: the kernel, and code with no build ID.
  bool names_local_frames = false;
};

// One capture, from start to stop. It collects on threads of its own, installs no signal handlers
// and prints nothing. Use it from one thread at a time. Failures throw Exception.
class Profiler {
 public:
  // Checks all that can be checked and loads the programs, but runs and samples nothing.
  explicit Profiler(const Settings& settings);
  Profiler(Profiler&&) noexcept;
  Profiler& operator=(Profiler&&) noexcept;
  // Stops collecting. A command that is still running is left to run.
  ~Profiler();

  // Starts collecting, and then runs the command if there is one. Call it once.
  void start();

  // Whether the target has exited, or collection has failed, within the time.
  bool wait(uint64_t timeout_ns = UINT64_MAX) const;
  // Becomes readable when wait() would be true.
  int finished_fd() const;

  // Collects what is still on its way. Throws if collection failed; take() works regardless.
  void stop();

  // What has been collected since the last call. It may be called while collection goes on, which
  // the naming does not hold up. Each profile has all of `leaks` that is live at that moment.
  profile::Profile take();
  // The same, but `edit` has the profile before it is named, and may label threads and erase
  // samples. Files that only erased samples refer to are left out, and never read.
  profile::Profile take_edited(const std::function<void(profile::Profile&)>& edit);

  std::span<const profile::Event> events() const;
  // The memory of its rings and BPF maps.
  uint64_t kernel_bytes() const;

  // Zero unless the target is a command.
  Pid command_pid() const;
  // The command's status as a shell reports it, if there is one and it exits within the time.
  std::optional<int> command_status(uint64_t timeout_ns = 0);
  void signal_command(int signal);

  // No part of the API.
  struct Parts;
  explicit Profiler(std::unique_ptr<Parts> parts);
  Parts& parts() { return *parts_; }

 private:
  std::unique_ptr<Parts> parts_;
};

}  // namespace unspool
