#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "agent/memory_budget.h"
#include "cli/input_files.h"
#include "cli/output_flags.h"
#include "cli/run_control.h"
#include "cli/target_flags.h"
#include "cli/whole_recording.h"
#include "ui/shared_profile.h"

namespace unspool::cli {

// The flags of `top` and `serve` that say what to show: files, or a target.
class ViewFlags {
 public:
  void declare(Syntax& syntax);
  // Throws unless there are either files or a target, and no flag of the other.
  void check() const;

  std::vector<std::string> paths;
  TargetFlags target;
  InputFiles inputs;
  OutputFlags outputs;

 private:
  std::string given_target_flag_;
  std::string given_file_flag_;
};

// Supplies the profile on view.
class ViewSource {
 public:
  // Reads the files, or readies the capture; a command will write to `command_output` if that is
  // not negative. Construct it before any thread.
  ViewSource(ViewFlags& flags, Log& log, int command_output = -1);

  const ui::SharedProfile& profile() const { return *profile_; }
  profile::EventId shown() const { return shown_; }

  // Feeds the profile, and writes the -o files when it is complete. Returns the exit status once
  // the user has ended it, calling `on_lingering` if the view outlives its capture.
  int run(const std::function<void()>& on_lingering = {});
  // Ends run(), from any thread.
  void request_end() { control_->request_end(); }

 private:
  void open_files();
  void open_target(int command_output);
  int capture();
  void take_latest(bool is_last);
  profile::Profile with_groups(profile::Profile profile) const;

  ViewFlags& flags_;
  Log& log_;
  std::optional<RunControl> control_;
  agent::MemoryBudget budget_;
  std::optional<Profiler> profiler_;
  std::optional<WholeRecording> whole_;  // Only if there are files to write.
  std::optional<ui::SharedProfile> profile_;
  profile::EventId shown_ = 0;
};

}  // namespace unspool::cli
