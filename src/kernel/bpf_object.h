#pragma once

#include <absl/functional/function_ref.h>

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "base/byte_reader.h"
#include "base/log.h"
#include "base/unique_fd.h"

struct bpf_object;
struct bpf_map;
struct bpf_program;

namespace unspool::kernel {

// Loads the programs and maps of bpf/unspool.bpf.c, and gives access to them by name. No program is
// loaded unless it is enabled.
//
// The caller's thread configures and loads it. Once collection has begun, that thread and the
// collection thread use it under the collector's lock.
class BpfObject {
 public:
  enum class Source : uint8_t { whole, starter };  // The second is bpf/starter.bpf.c.

  // If `btf_path` is not empty, that file stands in for the running kernel's own types.
  BpfObject(const std::string& btf_path, Log& log, Source source = Source::whole);

  // These three methods must be called before load().
  void enable(const std::string& program_name);
  void set_max_entries(const std::string& map_name, uint64_t entries);
  // Sets the one variable in a section like ".rodata.settings".
  template <class T>
  void set_section(const std::string& section, const T& value) {
    set_section_bytes(section, {reinterpret_cast<const uint8_t*>(&value), sizeof value});
  }

  // If the verifier refuses a program, the error says where its log was saved.
  void load();
  // Loads the counters' programs that `starter` has, with its maps, and has its own pass every
  // sample on to them. This only reads `starter`, so any thread may call it.
  void take_over_from(const BpfObject& starter);

  // These give libbpf's own handles, for anything that the other methods don't cover.
  const bpf_object* object() const { return object_.get(); }
  bpf_program* program(const std::string& name) const;
  bpf_map* map(const std::string& name) const;

  // The methods from here on must be called after load(). An attachment lasts as long as its
  // descriptor.
  int program_fd(const std::string& name) const;
  int map_fd(const std::string& name) const;
  UniqueFd attach_raw_tracepoint(const std::string& program_name,
                                 const std::string& tracepoint) const;
  // This attachment has no descriptor of its own, and lasts as long as the perf event.
  void attach_perf_event(const std::string& program_name, int event_fd) const;

  // Sets the one entry of an array, or the one variable in a section like ".data.live".
  template <class T>
  void store(const std::string& map_name, const T& value) const {
    store_bytes(map_name, {reinterpret_cast<const uint8_t*>(&value), sizeof value});
  }

  // Reads what store() sets.
  template <class T>
  T fetch(const std::string& map_name) const {
    T value{};
    fetch_bytes(map_name, &value);
    return value;
  }

  // Returns every entry of a hash map. An entry that changes meanwhile may be seen in either state.
  template <class Key, class Value>
  std::vector<std::pair<Key, Value>> entries(const std::string& map_name) const {
    std::vector<std::pair<Key, Value>> all;
    for_each_entry(map_name, [&](ByteReader key, ByteReader value) {
      all.emplace_back(key.read<Key>(), value.read<Value>());
    });
    return all;
  }

  // Estimates the memory of the object's maps, not counting the inner maps of a map of maps.
  uint64_t map_bytes() const;

 private:
  void set_section_bytes(const std::string& section, ByteSpan bytes);
  void store_bytes(const std::string& map_name, ByteSpan bytes) const;
  void fetch_bytes(const std::string& map_name, void* bytes) const;
  void for_each_entry(const std::string& map_name,
                      absl::FunctionRef<void(ByteReader, ByteReader)> take) const;

  Log& log_;
  UniqueFd types_;  // The excerpt of the kernel's BTF. libbpf opens it by path, to relocate.
  std::unique_ptr<bpf_object, void (*)(bpf_object*)> object_;
};

// Puts maps into a map of maps, from index `first` on; an index whose descriptor is negative is
// left empty. Up to Linux 6.12 each update waits some 15 ms for RCU, so workers make the updates in
// parallel.
void install_inner_maps(int outer_fd, std::span<const int> inner_fds, uint32_t first = 0);

}  // namespace unspool::kernel
