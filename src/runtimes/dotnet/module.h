#pragma once

#include "runtimes/dotnet/image.h"
#include "runtimes/dotnet/method_names.h"
#include "runtimes/runtime.h"

namespace unspool::runtimes::dotnet {

// One assembly that a process has loaded. The thread that handles records uses it.
//
// The runtime's own object for it differs between versions, processors and C libraries. So the few
// fields that we need are told by what they lead to.
class Module {
 public:
  Module(uint64_t address, process::Pid pid, const Services& services);

  // Whether it has not been unloaded since.
  bool is_loaded() const { return image_ && image_->is_loaded() && has_same_assembly(); }

  // Each gives an empty result if it is not known.
  std::string name_of(uint32_t method_row) const;
  MethodLines lines_of(uint32_t method_row) const;
  Source precompiled_debug_info() const;

  // Returns the MethodDesc of the ReadyToRun method that starts at `entry`, or zero.
  uint64_t precompiled_method_at(uint64_t entry);

 private:
  bool has_same_assembly() const { return memory_.pointer(assembly_field_) == assembly_; }
  uint64_t find_image();
  void open_pdb(const std::string& own_path, process::Pid pid, const Services& services);
  uint64_t find_precompiled_info() const;

  uint64_t address_;
  Memory memory_;
  uint64_t assembly_field_ = 0;  // Where it points to its PEAssembly.
  uint64_t assembly_ = 0;
  std::optional<Image> image_;
  std::optional<MethodNames> names_;
  std::optional<Metadata> pdb_;
  PdbId pdb_id_{};
  uint64_t entry_map_field_ = 0;  // Where the map from ReadyToRun code to methods has its buckets.
};

}  // namespace unspool::runtimes::dotnet
