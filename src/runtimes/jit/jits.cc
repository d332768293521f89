#include "runtimes/jit/jits.h"

#include "base/file.h"
#include "runtimes/jit/managed.h"

namespace unspool::runtimes {

void Jits::on_mapping(const process::Process& process, const process::MapsEntry& entry,
                      const process::Mapping& mapping) {
  const std::string_view name = base_name(entry.path);
  // A JIT announces its dump by mapping it as code.
  if (name.starts_with("jit-") && name.ends_with(".dump")) {
    of(process.pid).add_dump(entry.path);
  } else if (mapping.file) {
    advise_on_managed_runtime(process.pid, name, log_);
  } else {
    of(process.pid);  // While it is there to be asked where its files will be.
  }
}

void Jits::on_process(process::ProcessChange change, const process::Process& process) {
  using process::ProcessChange;
  if (change != ProcessChange::executed && change != ProcessChange::ended) return;
  const auto entry = processes_.extract(process.pid);
  if (entry && entry.mapped().use_count() > 1) entry.mapped()->finish();
}

bool Jits::has_unwind_rules(process::Pid pid) const {
  const auto found = processes_.find(pid);
  return found != processes_.end() && found->second->has_unwind_rules();
}

jit::JitProcess& Jits::of(process::Pid pid) {
  std::shared_ptr<jit::JitProcess>& known = processes_[pid];
  if (!known) known = std::make_shared<jit::JitProcess>(pid, log_);
  return *known;
}

}  // namespace unspool::runtimes
