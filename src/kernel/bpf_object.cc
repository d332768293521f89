#include "kernel/bpf_object.h"

#include <absl/strings/ascii.h>
#include <bpf/bpf.h>
#include <bpf/btf.h>
#include <bpf/libbpf.h>
#include <linux/perf_event.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>

#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <thread>

#include "base/error.h"
#include "base/file.h"
#include "base/large_buffer.h"
#include "base/memory_map.h"
#include "base/units.h"
#include "bpf/abi.h"
#include "elf/file.h"
#include "kernel/btf_excerpt.h"

extern "C" const uint8_t unspool_bpf_object_begin[];      // NOLINT: defined in bpf/embed.S
extern "C" const uint8_t unspool_bpf_object_end[];        // NOLINT
extern "C" const uint8_t unspool_starter_object_begin[];  // NOLINT
extern "C" const uint8_t unspool_starter_object_end[];    // NOLINT

namespace unspool::kernel {
namespace {

// For as long as it lives, collects the messages that libbpf prints on the thread that made it.
// libbpf's callback takes no context, so a thread-local pointer leads to this object; that is the
// one piece of state outside an object.
class LibbpfMessages {
 public:
  explicit LibbpfMessages(Log& log) : log_(log) {
    // The callback is never unset, because libbpf's default one would print to stderr.
    libbpf_set_print(print);
    current() = this;
  }
  LibbpfMessages(const LibbpfMessages&) = delete;
  LibbpfMessages& operator=(const LibbpfMessages&) = delete;
  ~LibbpfMessages() { current() = nullptr; }

  const std::string& warnings() const { return warnings_; }

 private:
  static LibbpfMessages*& current() {
    thread_local LibbpfMessages* messages = nullptr;
    return messages;
  }

  [[gnu::format(printf, 2, 0)]] static int print(libbpf_print_level level, const char* format,
                                                 va_list arguments) {
    LibbpfMessages* self = current();
    if (self == nullptr || (level != LIBBPF_WARN && !self->log_.shows(Severity::debug))) return 0;
    char* raw = nullptr;
    if (vasprintf(&raw, format, arguments) < 0) return 0;
    const std::unique_ptr<char, void (*)(void*)> text(raw, std::free);
    if (level == LIBBPF_WARN) self->warnings_ += raw;
    self->log_.debug("{}", std::string(absl::StripTrailingAsciiWhitespace(raw)));
    return 0;
  }

  Log& log_;
  std::string warnings_;
};

// The verifier's complaint is the line before its closing statistics.
std::string verifier_complaint(std::string_view log) {
  const size_t statistics = log.rfind("\nprocessed ");
  if (statistics == std::string_view::npos) return "";
  log = log.substr(0, statistics);
  return std::string(log.substr(log.rfind('\n') + 1));
}

std::string save_log(const std::string& text) {
  std::error_code ignored;
  std::string path = std::filesystem::temp_directory_path(ignored) / "unspool-verifier-XXXXXX";
  const UniqueFd file(mkstemp(path.data()));
  if (!file) return "run with --debug to see its log";
  write_all(file.get(), text, path);
  return fmt::format("its log is in {}: please report this", path);
}

Error explain_load_failure(int number, const std::string& warnings) {
  if (const std::string complaint = verifier_complaint(warnings); !complaint.empty()) {
    return Error(ErrorKind::unsupported, "the kernel's verifier refused a program: {}", complaint)
        .with_remedy(save_log(warnings));
  }
  return Error::from_number(number, "can't load the BPF programs")
      .with_remedy(number == EPERM ? "raise 'ulimit -l'; in a container, allow the bpf system call"
                                   : "run with --debug to see libbpf's log");
}

void check_btf(const std::string& path) {
  const std::unique_ptr<btf, void (*)(btf*)> types(btf__parse(path.c_str(), nullptr), btf__free);
  if (types && btf__find_by_name_kind(types.get(), "task_struct", BTF_KIND_STRUCT) > 0) return;
  throw Error(ErrorKind::bad_input, "{} holds no kernel's BTF", path)
      .with_remedy("make it with 'pahole --btf_encode_detached FILE vmlinux'");
}

// Returns a file in memory that holds the running kernel's types, cut down to those that the
// programs name. The descriptor is empty if no excerpt could be made.
UniqueFd write_btf_excerpt(ByteSpan object) {
  const elf::FilePtr programs = elf::File::from_memory(object, "the BPF programs");
  const UniqueFd kernel = open_regular_file("/sys/kernel/btf/vmlinux");
  const auto size = static_cast<size_t>(lseek(kernel.get(), 0, SEEK_END));
  // The kernel's BTF can be mapped from Linux 6.16, and must be copied before that.
  const MemoryMap mapped(kernel.get(), size, PROT_READ, 0, MAP_PRIVATE);
  Bytes copied = bytes_to_fill(mapped ? 0 : size);
  if (!read_exactly(kernel.get(), 0, copied)) return {};
  const std::optional<Bytes> excerpt = btf_excerpt(mapped ? ByteSpan(mapped.bytes()) : copied,
                                                   programs->read(*programs->find_section(".BTF")));
  UniqueFd file(excerpt ? memfd_create("unspool-btf", MFD_CLOEXEC) : -1);
  if (excerpt && file) write_all(file.get(), as_text(*excerpt), "the kernel's types");
  return file;
}

constexpr const char* kRegisterLocator = "locate_user_registers";

// Runs the program of bpf/saved_registers.h. The system call is made directly because the program
// looks for marks in its spare arguments, which libbpf's wrapper can't set.
void locate_user_registers(int program_fd) {
  constexpr uint64_t kMark = 0x5d3c'91e7'a2b4'68f1;
  bpf_attr attr;
  std::memset(&attr, 0, sizeof attr);
  attr.test.prog_fd = static_cast<uint32_t>(program_fd);
  attr.test.ctx_in = reinterpret_cast<uintptr_t>(&kMark);
  attr.test.ctx_size_in = sizeof kMark;
  constexpr const char* kFailure = "can't find where this kernel saves a thread's registers";
  constexpr const char* kRemedy = "use Linux 5.15 or later, with its own BTF";
  if (syscall(SYS_bpf, BPF_PROG_TEST_RUN, &attr, sizeof attr, kMark, ~kMark) != 0) {
    throw Error::from_number(errno, kFailure).with_remedy(kRemedy);
  }
  if (attr.test.retval == 0)
    throw Error(ErrorKind::unsupported, "{}", kFailure).with_remedy(kRemedy);
}

uint64_t bytes_of(const bpf_map* map) {
  // The kernel gives each entry of a hash table a header, and a bucket.
  constexpr uint64_t kHashOverhead = 64;
  const bpf_map_type type = bpf_map__type(map);
  const bool is_hash = type == BPF_MAP_TYPE_HASH || type == BPF_MAP_TYPE_LRU_HASH;
  return bpf_map__max_entries(map) *
         (bpf_map__key_size(map) + bpf_map__value_size(map) + (is_hash ? kHashOverhead : 0));
}

}  // namespace

BpfObject::BpfObject(const std::string& btf_path, Log& log, Source source)
    : log_(log), object_(nullptr, bpf_object__close) {
  const LibbpfMessages messages(log);
  const ByteSpan bytes = source == Source::whole
                             ? ByteSpan(unspool_bpf_object_begin, unspool_bpf_object_end)
                             : ByteSpan(unspool_starter_object_begin, unspool_starter_object_end);
  std::string types_path = btf_path;
  if (btf_path.empty()) {
    types_ = write_btf_excerpt(bytes);
    if (types_) types_path = descriptor_path(types_.get());
  } else {
    check_btf(btf_path);
  }
  bpf_object_open_opts options{};
  options.sz = sizeof options;
  options.object_name = "unspool";
  options.btf_custom_path = types_path.empty() ? nullptr : types_path.c_str();
  object_.reset(bpf_object__open_mem(bytes.data(), bytes.size(), &options));
  if (!object_) throw Error::from_errno("can't read the built-in BPF programs");
  bpf_program* each = nullptr;
  bpf_object__for_each_program(each, object_.get()) bpf_program__set_autoload(each, false);
  enable(kRegisterLocator);
}

bpf_program* BpfObject::program(const std::string& name) const {
  if (bpf_program* found = bpf_object__find_program_by_name(object_.get(), name.c_str()))
    return found;
  throw Error(ErrorKind::system, "there is no BPF program {}", name);
}

bpf_map* BpfObject::map(const std::string& name) const {
  if (bpf_map* found = bpf_object__find_map_by_name(object_.get(), name.c_str())) return found;
  throw Error(ErrorKind::system, "there is no BPF map {}", name);
}

void BpfObject::enable(const std::string& program_name) {
  bpf_program__set_autoload(program(program_name), true);
  constexpr uint32_t kStatistics = 4;
  if (log_.shows(Severity::debug)) bpf_program__set_log_level(program(program_name), kStatistics);
}

void BpfObject::set_max_entries(const std::string& map_name, uint64_t entries) {
  bpf_map__set_max_entries(map(map_name), static_cast<uint32_t>(entries));
}

void BpfObject::set_section_bytes(const std::string& section, ByteSpan bytes) {
  if (bpf_map__set_initial_value(map(section), bytes.data(), bytes.size()) != 0) {
    throw Error::from_errno("can't set {}", section);
  }
}

void BpfObject::load() {
  const LibbpfMessages messages(log_);
  if (const int result = bpf_object__load(object_.get()); result != 0) {
    throw explain_load_failure(-result, messages.warnings());
  }
  locate_user_registers(program_fd(kRegisterLocator));
  bpf_map* each = nullptr;
  bpf_object__for_each_map(each, object_.get()) {
    log_.debug("map {}: {} entries, {}", bpf_map__name(each), bpf_map__max_entries(each),
               format_size(bytes_of(each)));
  }
}

void BpfObject::take_over_from(const BpfObject& starter) {
  bpf_map* shared = nullptr;
  bpf_object__for_each_map(shared, starter.object()) {
    const std::string_view name = bpf_map__name(shared);
    // The compiler's own constants differ between the objects.
    const bool is_compilers = name == "unspool.rodata" || name.starts_with(".rodata.cst") ||
                              name.starts_with(".rodata.str");
    bpf_map* own =
        is_compilers ? nullptr : bpf_object__find_map_by_name(object_.get(), name.data());
    if (own != nullptr && bpf_map__reuse_fd(own, bpf_map__fd(shared)) != 0) {
      throw Error::from_errno("can't share the BPF map {}", name);
    }
  }
  const auto name_of = [](uint32_t counter) { return fmt::format("counter_{}", counter); };
  uint32_t count = 0;
  while (count < abi::MAX_COUNTERS && starter.program_fd(name_of(count)) >= 0)
    enable(name_of(count++));
  load();
  for (uint32_t counter = 0; counter < count; ++counter) {
    const int successor = program_fd(name_of(counter));
    if (bpf_map_update_elem(starter.map_fd("successors"), &counter, &successor, BPF_ANY) != 0) {
      throw Error::from_errno("can't replace the BPF program {}", name_of(counter));
    }
  }
}

uint64_t BpfObject::map_bytes() const {
  uint64_t total = 0;
  bpf_map* each = nullptr;
  bpf_object__for_each_map(each, object_.get()) total += bytes_of(each);
  return total;
}

void BpfObject::fetch_bytes(const std::string& map_name, void* bytes) const {
  const uint32_t only_entry = 0;
  if (bpf_map_lookup_elem(map_fd(map_name), &only_entry, bytes) != 0) {
    throw Error::from_errno("can't read {}", map_name);
  }
}

void BpfObject::store_bytes(const std::string& map_name, ByteSpan bytes) const {
  const uint32_t key = 0;
  if (bpf_map__update_elem(map(map_name), &key, sizeof key, bytes.data(), bytes.size(), 0) != 0) {
    throw Error::from_errno("can't set the BPF map {}", map_name);
  }
}

void BpfObject::for_each_entry(const std::string& map_name,
                               absl::FunctionRef<void(ByteReader, ByteReader)> take) const {
  constexpr size_t kBatch = 512;
  const size_t key_size = bpf_map__key_size(map(map_name));
  const size_t value_size = bpf_map__value_size(map(map_name));
  Bytes keys(kBatch * key_size);
  Bytes values(kBatch * value_size);
  uint64_t cursor = 0;
  int result = 0;
  for (uint64_t* from = nullptr; result == 0; from = &cursor) {
    uint32_t count = kBatch;
    result = bpf_map_lookup_batch(map_fd(map_name), from, &cursor, keys.data(), values.data(),
                                  &count, nullptr);
    if (result != 0 && result != -ENOENT) return;
    for (size_t i = 0; i < count; ++i) {
      take(ByteReader(ByteSpan(keys).subspan(i * key_size)),
           ByteReader(ByteSpan(values).subspan(i * value_size)));
    }
  }
}

int BpfObject::program_fd(const std::string& name) const { return bpf_program__fd(program(name)); }

int BpfObject::map_fd(const std::string& name) const { return bpf_map__fd(map(name)); }

UniqueFd BpfObject::attach_raw_tracepoint(const std::string& program_name,
                                          const std::string& tracepoint) const {
  UniqueFd link(bpf_raw_tracepoint_open(tracepoint.c_str(), program_fd(program_name)));
  if (!link) throw Error::from_errno("can't attach to the tracepoint {}", tracepoint);
  return link;
}

void BpfObject::attach_perf_event(const std::string& program_name, int event_fd) const {
  if (ioctl(event_fd, PERF_EVENT_IOC_SET_BPF, program_fd(program_name)) != 0) {
    throw Error::from_errno("can't attach {} to its perf event", program_name);
  }
}

void install_inner_maps(int outer_fd, std::span<const int> inner_fds, uint32_t first) {
  constexpr size_t kMostThreads = 32;
  std::atomic<uint32_t> next = 0;
  std::atomic<int> failure = 0;
  const auto install = [&] {
    for (uint32_t index = next++; index < inner_fds.size(); index = next++) {
      const uint32_t key = first + index;
      if (inner_fds[index] >= 0 && bpf_map_update_elem(outer_fd, &key, &inner_fds[index], 0) != 0) {
        failure = errno;
      }
    }
  };
  std::vector<std::jthread> helpers;
  while (helpers.size() + 1 < std::min(kMostThreads, inner_fds.size()))
    helpers.emplace_back(install);
  install();
  helpers.clear();
  if (failure != 0) throw Error::from_number(failure, "can't add a map to a map of maps");
}

}  // namespace unspool::kernel
