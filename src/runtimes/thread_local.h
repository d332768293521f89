#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "bpf/runtimes/thread_local.h"
#include "elf/file.h"
#include "process/system.h"

namespace unspool::runtimes {

// As opposed to a library. An executable's thread-local variables have fixed offsets.
bool is_executable(const elf::File& file);

// The two lay out their dynamic thread vectors differently.
enum class CLibrary : uint8_t { glibc, musl };
CLibrary c_library_of(std::span<const process::MapsEntry> mapped);

// Knows how to find one of a file's thread-local variables in any process, whichever TLS model the
// file was compiled with. It never changes, so any thread may use it.
//
// In an executable the linker has fixed the variable's offset. In a library the loader decides, and
// leaves its decision where one of the library's TLS relocations says.
class ThreadVariable {
 public:
  // Returns nothing if the file defines no such variable, or never refers to its own TLS.
  static std::optional<ThreadVariable> find(const elf::File& file, std::string_view name);

  // Returns what locate() would, if that is the same in every process.
  std::optional<abi::thread_variable> fixed() const;

  // Returns what thread_variable_address() needs for one process, which has moved the file by
  // `bias`. Returns nothing if the loader has yet to relocate the file: ask again later.
  std::optional<abi::thread_variable> locate(const process::System& system, process::Pid tid,
                                             uint64_t bias, CLibrary library) const;

 private:
  // What the relocation makes the loader write.
  enum class Model : uint8_t {
    local_exec,    // There is no relocation.
    initial_exec,  // An offset from the thread pointer.
    dynamic,       // A module's index: both the general and the local dynamic model.
    descriptor,    // A function and its argument (TLSDESC).
  };

  static std::optional<Model> model_of(uint32_t relocation_type);

  Model model_ = Model::local_exec;
  int64_t offset_ = 0;  // From the thread pointer for local_exec, and else in the module's block.
  ElfAddress relocated_;
  int64_t relocated_offset_ = 0;  // Where in the block the relocation's own variable is.
};

}  // namespace unspool::runtimes
