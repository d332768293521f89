#pragma once

#include <functional>
#include <memory>
#include <string>

#include "base/byte_reader.h"
#include "bpf/runtimes/abi.h"
#include "process/mapped_file.h"
#include "runtimes/code.h"
#include "unwind/call_frame_info.h"

namespace unspool::runtimes {

// What the walker sent of a function.
struct Description {
  std::string name;  // UTF-8, like `file`.
  std::string file;
  Bytes lines;
  uint32_t first_line = 0;
};

struct NativeFrame {
  const process::MappedFile* file = nullptr;  // Null for code made at run time.
  ElfAddress address;
  uint32_t end = 0;  // The low half of the stack address where the frame ends.
};

// What a native frame has to do with interpreted ones.
enum class Role : uint8_t {
  unrelated,
  helper,    // May be running some, and is worth showing besides.
  runner,    // May be running some, which then take its place.
  loop,      // Is the interpreter's loop, and so always hidden.
  dispatch,  // Only passes calls on, and is always hidden.
};

using FrameInfoSource =
    std::function<std::shared_ptr<const unwind::CallFrameInfo>(const process::MappedFile&)>;

// One build of a runtime, which any number of processes may be running. With its walker in
// bpf/runtimes/, this is all that a runtime consists of.
class Interpreter {
 public:
  virtual ~Interpreter() = default;

  // The kind and the layout, for the walker.
  virtual abi::runtime layout() const = 0;

  // Null for a function of the runtime's own that is not to be shown.
  virtual CodePtr make_function(Description description) const = 0;

  // Called once, before role_of(). Slow work belongs here rather than in recognising the file,
  // which is a race with the process's first bytecode.
  virtual void study(const elf::File& file, const unwind::CallFrameInfo& frame_info) = 0;
  virtual Role role_of(ElfAddress address) const = 0;
  virtual Role role_of_generated_code() const = 0;
};

// Each gives null if the file does not hold that runtime, and throws if it is a build that we can't
// walk. They are asked of every file that is mapped.
std::unique_ptr<Interpreter> recognise_cpython(const elf::File& file);
std::unique_ptr<Interpreter> recognise_v8(const elf::File& file);

inline constexpr std::array kRecognisers{recognise_cpython, recognise_v8};

}  // namespace unspool::runtimes
