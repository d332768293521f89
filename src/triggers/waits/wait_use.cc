#include "triggers/waits/wait_use.h"

namespace unspool::triggers {

stacks::Stack empty_stack(Workspace& workspace, Pid pid, Pid tid) {
  process::Process& process = workspace.processes.get(pid);
  return {.pid = pid,
          .process_name = process.name,
          .thread_name = process.name_of(tid),
          .labels = workspace.processes.labels_of(process)};
}

}  // namespace unspool::triggers
