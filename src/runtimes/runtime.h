#pragma once

#include <array>
#include <cstring>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/byte_reader.h"
#include "base/log.h"
#include "bpf/runtimes/abi.h"
#include "process/address_space.h"
#include "process/system.h"
#include "runtimes/code.h"
#include "runtimes/findings.h"
#include "unspool/options.h"
#include "unspool/profile.h"
#include "unwind/call_frame_info.h"
#include "unwind/ending.h"

// The interface that each runtime implements in user space. Its Recogniser is shown each file that
// a process maps, and answers with a Runtime. That gives each process an Instance, which tells the
// hooks in bpf/runtimes/ where to look, and turns what they find into Code.
namespace unspool::runtimes {

class Heap;
class Locks;
class Tasks;
struct Frame;

// What a runtime's hooks need to know of it: a copy of the NAME_layout in its BPF header.
struct Layout {
  // If the layout `holds_addresses` as the runtime's file has them, the hooks are also told how far
  // the process has moved that file.
  template <class T>
  static Layout of(const T& fields, bool holds_addresses) {
    Layout layout{.holds_addresses = holds_addresses};
    static_assert(sizeof fields <= sizeof layout.words);
    std::memcpy(layout.words.data(), &fields, sizeof fields);
    return layout;
  }

  std::array<uint64_t, abi::RUNTIME_LAYOUT_WORDS> words{};
  bool holds_addresses = false;
};

// A range of code that a runtime's unwind hook steps over.
struct Claim {
  RuntimeAddress start;
  RuntimeAddress end;
  bool is_for_kernel = true;  // If not, the kernel hands off the walks that get there.
};

// A frame that a runtime names.
struct CodeFrame {
  CodePtr code;  // If it is null, the frame has no name.
  uint64_t position = 0;
  profile::FrameKind kind = profile::FrameKind::jit;
};

// What the next_text hook sent about a function.
struct Description {
  std::string name;  // In UTF-8, as `file` is.
  std::string file;
  Bytes lines;  // In the runtime's own encoding.
  uint64_t detail = 0;
  std::string owner;  // Its class or package, for a runtime that keeps that apart from `name`.
};

// A frame that the next_frame hook listed, once its place among the native frames is known.
struct ListedFrame {
  const Code& function;
  uint32_t position = 0;
  std::optional<RuntimeAddress> generated_code;  // Where its native frame is, if that has no file.
  bool is_innermost = false;                     // Its native frame is the first on the stack.
  const Code* caller = nullptr;                  // The next function in the list, if there is one.
  uint32_t caller_position = 0;
};

// What is running in a listed frame.
struct Located {
  CodeFrame frame;
  CodeFrame callee;  // A function that it has called, which has yet to get a frame of its own.
};

// What a native frame has to do with the frames that a runtime lists.
enum class Role : uint8_t {
  unrelated,
  helper,    // It may be running listed frames, and is worth showing as well.
  runner,    // It may be running listed frames, which then replace it.
  loop,      // It is the interpreter's loop, and so is always hidden.
  dispatch,  // It only passes calls on, and is always hidden.
};

// One runtime in one process. It lives until the process exits or calls exec. Only the thread that
// handles records calls it, and that thread does so in order of time.
class Instance {
 public:
  virtual ~Instance() = default;

  // Returns nothing if the hooks need no layout, or if it is not known yet.
  virtual std::optional<Layout> layout() const { return std::nullopt; }
  // Hears of the mapping that the runtime was recognised in, and of each later one.
  virtual void on_mapping(const process::MapsEntry& /*entry*/) {}
  // Is called before each walk in user space, and after each of the process's stacks. Returns true
  // if the layout or the claims have changed, as when the runtime has finished starting.
  virtual bool take_change() { return false; }
  virtual void on_end() {}
  // Whether its frames are named from the process's memory, which goes when the process exits.
  virtual bool names_from_memory() const { return false; }
  // Returns the runtime's own name for a thread, or an empty text if it has none. `comm` is what
  // the kernel called the thread at `time`. The result is valid until the next call.
  virtual std::string_view thread_name(process::Pid /*tid*/, std::string_view /*comm*/,
                                       uint64_t /*time*/) {
    return {};
  }

  // Each of these returns null if the runtime has none, or has yet to start. The result lives as
  // long as the instance. See tasks.h, locks.h and heap.h.
  virtual Tasks* tasks() { return nullptr; }
  virtual Locks* locks() { return nullptr; }
  virtual Heap* heap() { return nullptr; }
  // For a runtime with tasks that can't be read: what the user should know of its waits.
  virtual std::string_view why_no_tasks() const { return {}; }
  // Whether a thread that waits with these frames only wakes now and then to watch over the others.
  virtual bool is_watchdog(std::span<const Frame> /*frames*/) { return false; }
  // If the runtime carves objects out of the mappings of this size that it makes, returns what a
  // heap profile is to call those among its sources.
  virtual std::string_view describe_mappings(uint64_t /*size*/) const { return {}; }

  // ---- For a runtime with an unwind hook ----

  // Returns the runtime's first range in `mapping` that ends after `from`.
  virtual std::optional<Claim> claim_in(const process::Mapping& /*mapping*/,
                                        RuntimeAddress /*from*/) const {
    return std::nullopt;
  }
  // Where the runtime has published unwind rules, user space follows them instead of the hook.
  virtual std::optional<unwind::FrameRules> rules_at(RuntimeAddress /*address*/,
                                                     uint64_t /*time*/) {
    return std::nullopt;
  }
  // Says why a stack ends where the hook could not step, not even in user space. `lacked_stack` is
  // whether it asked for a word that had not been copied.
  virtual unwind::Ending why_stuck(bool /*lacked_stack*/) const {
    return unwind::Ending::no_unwind_info;
  }
  // Returns the indices, in order, of the frames that are not calls of the program's, such as those
  // of stubs. `addresses` are all the native frames', innermost first. It is called once for each
  // stack, before identify().
  virtual std::vector<size_t> frames_to_hide(std::span<const RuntimeAddress> /*addresses*/,
                                             std::span<const abi::runtime_frame> /*notes*/,
                                             const process::AddressSpace& /*space*/,
                                             uint64_t /*time*/) {
    return {};
  }
  // Says what was running in a frame of claimed code. `note` is what the hook passed to
  // note_frame(), or null if it noted nothing. A runtime whose generated code has a role is also
  // asked about any such code that is still unnamed.
  virtual CodeFrame identify(RuntimeAddress address, const abi::runtime_frame* /*note*/,
                             uint64_t /*time*/) {
    return {nullptr, address.value};
  }

  // ---- For a runtime with a next_frame hook ----

  // Returns null for a function of the runtime's own that is not to be shown.
  virtual CodePtr make_function(const Description& /*description*/) { return nullptr; }
  // Is given what the hook passed to add_hint(), before locate() is given that stack's frames.
  virtual void take_hints(std::span<const Hint> /*hints*/, const process::AddressSpace& /*space*/) {
  }
  // A runtime that compiles its functions can tell more from the address of their code.
  virtual Located locate(const ListedFrame& listed, uint64_t /*time*/) {
    return {{listed.function.shared_from_this(), listed.position, profile::FrameKind::interpreted}};
  }
  // `address` is in the file that the runtime was recognised in.
  virtual Role role_of(ElfAddress /*address*/) { return Role::unrelated; }
  virtual Role role_of_generated_code(const process::Mapping& /*mapping*/) const {
    return Role::unrelated;
  }

  // ---- For a runtime with a next_label hook ----

  // Adds the labels that are in the pieces that the hook read at `time`.
  virtual void add_labels(std::span<const Bytes> /*pieces*/, uint64_t /*time*/,
                          profile::Labels& /*labels*/) {}
};

using FrameInfoSource =
    std::function<std::shared_ptr<const unwind::CallFrameInfo>(const process::MappedFile&)>;

// What instances may use. It outlives them, and any Code that is still to be named.
struct Services {
  const process::System& system;
  FrameInfoSource frame_info;
  Log& log;
};

// One build of a runtime, which any number of processes may be running. Its instances share what is
// slow to work out. Only the thread that handles records calls it.
class Runtime {
 public:
  virtual ~Runtime() = default;

  // Returns the layout if the file alone decides it. The kernel then finds the runtime in a new
  // process by itself, before user space has heard of that process.
  virtual std::optional<Layout> fixed_layout() const { return std::nullopt; }
  // `mapping` is where the runtime was recognised. This object outlives the result.
  virtual std::unique_ptr<Instance> attach(process::Pid pid, const process::Mapping& mapping,
                                           const Services& services) = 0;
};

// How one runtime is found. Its folder defines `Recogniser recogniser()` in the namespace of its
// name, and leaves null what it does not need.
struct Recogniser {
  // Is asked once about every file that is mapped, so it must be quick: it races with the process's
  // first bytecode. Returns null if the file does not hold the runtime, and throws if it holds a
  // build that we can't walk.
  std::unique_ptr<Runtime> (*in_file)(const elf::File& file) = nullptr;
  // Is for a runtime that has no file of its own. It is asked about each mapping of a process until
  // it returns a runtime. The entry is empty for a mapping that was inherited by fork.
  std::unique_ptr<Runtime> (*in_mapping)(const process::MapsEntry& entry,
                                         const process::Mapping& mapping) = nullptr;
  // For a deferred runtime: the commands that go on to start it, though they hold none of it.
  std::vector<std::string_view> launchers;
  // Its frames are named from the notes of its unwind hook, which `--unwind fp` never calls.
  bool needs_notes = false;
};

}  // namespace unspool::runtimes
