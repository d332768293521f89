#include "stacks/observing.h"

namespace unspool::stacks {
namespace {

ProcessInfo info_of(const process::Process& process) {
  return {process.pid, process.name, process.executable, process.labels.get()};
}

}  // namespace

void stream_sample(const Observers& observers, const Stack& stack, const Occurrence& occurrence,
                   const profile::Event& event, int64_t value, std::string_view thread_name) {
  std::vector<StreamedFrame> frames;
  frames.reserve(stack.frames.size());
  for (const Frame& frame : stack.frames) {
    StreamedFrame& streamed = frames.emplace_back(StreamedFrame{frame.kind, frame.address});
    if (frame.file != nullptr) streamed.path = frame.file->path;
    if (frame.file != nullptr && frame.file->elf) streamed.build_id = frame.file->elf->build_id();
  }
  const unwind::Truncation* truncation = unwind::truncation_of(stack.ending);
  observers.on_sample({occurrence.time, stack.pid, occurrence.tid, stack.process_name, thread_name,
                       &event, value, frames, truncation != nullptr ? truncation->reason : ""});
}

void stream_process_change(const Observers& observers, process::ProcessChange change,
                           const process::Process& process) {
  if (!observers.on_process || process.is_outsider) return;
  const auto tell = [&](ProcessEvent event) { observers.on_process(event, info_of(process)); };
  if (change == process::ProcessChange::started) tell(ProcessEvent::started);
  if (change == process::ProcessChange::executed) tell(ProcessEvent::executed);
  if (change == process::ProcessChange::ended) tell(ProcessEvent::ended);
}

process::Labeler labeler_for(const Observers& observers) {
  if (!observers.labels && !observers.on_process) return nullptr;
  return [&observers](const process::Process& process) -> process::LabelsPtr {
    if (!observers.labels || process.is_outsider) return nullptr;
    profile::Labels labels = observers.labels(info_of(process));
    const bool is_unchanged = process.labels && *process.labels == labels;
    return is_unchanged ? process.labels
                        : std::make_shared<const profile::Labels>(std::move(labels));
  };
}

}  // namespace unspool::stacks
