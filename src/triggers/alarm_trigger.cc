#include "triggers/alarm_trigger.h"

#include <absl/strings/ascii.h>

#include <csignal>
#include <cstring>

#include "base/error.h"
#include "base/text.h"
#include "bpf/alarm_abi.h"

namespace unspool::triggers {
namespace {

std::string name_of_signal(int number) {
  const char* name = sigabbrev_np(number);
  return name != nullptr ? fmt::format("SIG{}", name) : std::to_string(number);
}

int parse_signal(const std::string& text) {
  const std::string wanted = absl::AsciiStrToUpper(text);
  for (int number = 1; number < NSIG; ++number) {
    const std::string name = name_of_signal(number);
    if (name == wanted || name == "SIG" + wanted || wanted == std::to_string(number)) return number;
  }
  throw Error(ErrorKind::usage, "there is no signal '{}'", printable(text))
      .with_remedy("give a name such as TERM or SIGUSR2, or a number");
}

// The caller's thread sets it up; the collection thread then calls it under the collector's lock.
class AlarmTrigger final : public Trigger {
 public:
  AlarmTrigger(AlarmConditions conditions, profile::EventId crash_event)
      : conditions_(std::move(conditions)), crash_event_(crash_event) {
    if (!conditions_.signals.empty()) hooks_["on_signal_sent"] = "signal_generate";
    if (conditions_.crash) hooks_["on_signal_taken"] = "signal_deliver";
    if (conditions_.oom) hooks_["on_victims_exit"] = "sched_process_exit";
  }

  abi::trigger_id id() const override { return abi::TRIGGER_ALARM; }

  TriggerNeeds configure(kernel::BpfObject& bpf, Workspace& workspace) override {
    bpf_ = &bpf;
    workspace_ = &workspace;
    abi::alarm_settings settings{};
    for (const auto& [number, text] : conditions_.signals)
      settings.signals |= abi::signal_bit(number);
    bpf.set_section(".rodata.alarms", settings);
    for (const auto& [program, tracepoint] : hooks_) bpf.enable(program);
    return {};
  }

  void attach() override {
    for (const auto& [program, tracepoint] : hooks_) {
      links_.push_back(bpf_->attach_raw_tracepoint(program, tracepoint));
    }
  }

  void detach() override { links_.clear(); }

  void on_stack(const stacks::Stack& stack, const stacks::Occurrence& occurrence) override {
    workspace_->recorder.add(stack, occurrence, crash_event_, 1);
    raise(occurrence.time, "crash", stack.pid,
          "crashed with " + name_of_signal(static_cast<int>(occurrence.event)));
  }

  void on_record(const abi::record_header& header, ByteSpan bytes) override {
    if (header.kind == abi::RECORD_SIGNAL) {
      const auto number = static_cast<int>(ByteReader(bytes).read<abi::alarm_record>().signal);
      raise(header.time, conditions_.signals.at(number), header.pid,
            "was sent " + name_of_signal(number));
    } else if (std::exchange(last_victim_, header.pid) != header.pid) {
      raise(header.time, "oom", header.pid, "was killed for want of memory");
    }
  }

 private:
  void raise(uint64_t time, const std::string& condition, Pid pid, std::string_view what) {
    const std::string& name = workspace_->processes.get(pid).name;
    const std::string& glob = workspace_->options.target.comm;
    if (!glob.empty() && !matches_glob(glob, name)) return;
    workspace_->alarms.push_back(
        {time, condition, fmt::format("{} (pid {}) {}", printable(name), pid, what)});
  }

  AlarmConditions conditions_;
  profile::EventId crash_event_;
  std::map<std::string, std::string> hooks_;  // Tracepoints, by program.
  kernel::BpfObject* bpf_ = nullptr;
  Workspace* workspace_ = nullptr;
  std::vector<UniqueFd> links_;
  Pid last_victim_ = 0;  // Each of a victim's threads reports the kill.
};

}  // namespace

bool AlarmConditions::add(const std::string& text) {
  constexpr std::string_view kSignalPrefix = "signal:";
  if (text.starts_with(kSignalPrefix)) {
    signals[parse_signal(text.substr(kSignalPrefix.size()))] = text;
  } else if (text == "crash" || text == "oom") {
    (text == "crash" ? crash : oom) = true;
  } else if (text.find(':') != std::string::npos) {
    return false;
  } else {
    throw Error(ErrorKind::usage, "there is no condition '{}'", printable(text))
        .with_remedy(
            "use crash, oom, signal:NAME, or a probe like 'uprobe:handle if duration > 1s'");
  }
  return true;
}

std::unique_ptr<Trigger> make_alarm_trigger(AlarmConditions conditions,
                                            profile::EventId crash_event) {
  return std::make_unique<AlarmTrigger>(std::move(conditions), crash_event);
}

}  // namespace unspool::triggers
