#include "stacks/assembly.h"

#include "stacks/observing.h"

namespace unspool::stacks {
namespace {

std::vector<runtimes::ListedRuntime> runtimes_for(const Options& options) {
  std::vector<runtimes::ListedRuntime> chosen = runtimes::choose_runtimes(options.runtimes);
  if (options.unwind == unwind::Method::frame_pointers) {
    std::erase_if(chosen, [](const auto& runtime) { return runtime.recogniser.needs_notes; });
  }
  return chosen;
}

}  // namespace

Assembly::Assembly(const process::System& machine, Options chosen,
                   std::vector<profile::Event> events, process::ProcessTable::Listener listener,
                   Log& messages)
    : system(machine),
      log(messages),
      options(std::move(chosen)),
      processes(
          system, !options.target.is_process_tree(),
          [this, listener = std::move(listener)](auto change, const process::Process& process) {
            runtimes.on_process(change, process);
            published_labels.on_process(change, process.pid);
            listener(change, process);
            stream_process_change(options.observers, change, process);
          },
          std::bind_front(&runtimes::Instances::on_mapping, &runtimes), log),
      frame_info(options.memory_bytes / 2, options.debug_folders, log),
      runtimes(
          runtimes_for(options),
          {system, [this](const process::MappedFile& file) { return frame_info.get(file); }, log}),
      stack_builder(options, system, processes, frame_info, runtimes),
      published_labels(system),
      recorder(std::move(events), options, log),
      contexts(system, runtimes, recorder.calls()) {
  recorder.name_threads_by(runtimes);
  if (options.reads_labels) recorder.label_threads_by(published_labels);
  processes.set_labeler(labeler_for(options.observers));
}

}  // namespace unspool::stacks
