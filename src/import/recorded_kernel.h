#pragma once

#include <map>
#include <string>

#include "import/perf_header.h"
#include "process/maps.h"
#include "symbols/symbolizer.h"
#include "unspool/profile.h"

namespace unspool::import {

// Where the kernel's code was while a perf.data file was recorded. It moves with each boot.
class RecordedKernel {
 public:
  explicit RecordedKernel(const PerfHeader& header);

  // Takes the mapping of the image or of a module. `build_id` may be empty.
  void on_map(const process::MapsEntry& entry, const std::string& build_id);
  // Takes a PERF_RECORD_KSYMBOL, which names a BPF program or a trampoline.
  void on_symbol(ByteSpan record);

  // Puts the kernel's locations in the form that profiles store. Those in the image become
  // distances from `_stext`, to be named by its build ID. The rest are named here, and lose their
  // addresses.
  void place_frames(profile::Profile& profile, symbols::Symbolizer& symbolizer) const;

 private:
  struct Code {
    RuntimeAddress end;
    std::string name;
    bool is_module = false;
  };

  std::string build_id() const;

  const PerfHeader& header_;
  std::string build_id_;
  RuntimeAddress text_start_;  // `_stext`
  RuntimeAddress text_end_;
  std::map<RuntimeAddress, Code> others_;  // By start.
};

}  // namespace unspool::import
