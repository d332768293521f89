#include "import/recorded_kernel.h"

#include <algorithm>

#include "base/file.h"
#include "base/units.h"
#include "profile/markers.h"
#include "symbols/kernel_symbols.h"

namespace unspool::import {
namespace {

using namespace profile;

// "/lib/modules/6.1/kernel/fs/btrfs/btrfs.ko.xz" and "[btrfs]" are both "btrfs".
std::string module_name(std::string_view path) {
  std::string_view name = base_name(path);
  if (name.starts_with('[')) name.remove_prefix(1);
  std::string plain(name.substr(0, name.find_first_of(".]")));
  std::ranges::replace(plain, '-', '_');
  return plain;
}

}  // namespace

RecordedKernel::RecordedKernel(const PerfHeader& header) : header_(header) {
  const auto listed = header.build_ids.find(kKernelPath);
  if (listed != header.build_ids.end()) build_id_ = listed->second;
}

void RecordedKernel::on_map(const process::MapsEntry& entry, const std::string& build_id) {
  if (!entry.path.starts_with(kKernelPath)) {
    others_[entry.start] = {entry.end, module_name(entry.path), true};
    return;
  }
  // The path ends in the name of a symbol, and the offset is that symbol's address. On arm64 the
  // image has a header, of one segment's alignment, between `_text` and `_stext`.
  const bool has_header = header_.architecture == "aarch64" && entry.path.ends_with("]_text");
  text_start_ = RuntimeAddress(entry.offset.value) + (has_header ? 64 * kKiB : 0);
  text_end_ = std::min(entry.end, text_start_ + kMostKernelBytes);
  if (!build_id.empty()) build_id_ = build_id;
}

void RecordedKernel::on_symbol(ByteSpan record) {
  ByteReader body(record);
  body.skip(sizeof(perf_event_header));
  const RuntimeAddress start(body.read<uint64_t>());
  const RuntimeAddress end = start + body.read<uint32_t>();
  body.skip(2 * sizeof(uint16_t));  // Its type, and whether it comes or goes.
  const std::string name(body.c_string());
  const auto [known, is_new] = others_.try_emplace(start, Code{end, name});
  // Frames are named with no regard to time, so a place that had two uses gets neither's name.
  if (!is_new && known->second.name != name) known->second.name = "[unknown]";
}

// Without an ID, a kernel of the same release at the same address is taken for the running one.
std::string RecordedKernel::build_id() const {
  const bool is_running = build_id_.empty() && header_.is_from_this_kernel() &&
                          text_start_ == symbols::read_kernel_text_start();
  return is_running ? symbols::running_kernel_build_id() : build_id_;
}

void RecordedKernel::place_frames(Profile& profile, symbols::Symbolizer& symbolizer) const {
  const auto kernel = std::ranges::find(profile.objects, kKernelPath, &Object::path);
  if (kernel == profile.objects.end()) return;
  kernel->build_id = build_id();
  kernel->limit = kMostKernelBytes;
  std::map<std::string, symbols::KernelExtent> loaded;
  if (kernel->build_id == symbols::running_kernel_build_id())
    loaded = symbols::read_kernel_modules();

  std::map<std::string, FunctionId> functions;
  const auto give_name = [&](Location& location, const std::string& name) {
    const auto [function, is_new] = functions.try_emplace(name, profile.functions.size());
    if (is_new) profile.functions.push_back({.name = name});
    location.lines = {{function->second}};
  };
  std::vector<Location*> in_modules;
  std::vector<RuntimeAddress> addresses_now;
  for (Location& location : profile.locations) {
    if (location.kind != FrameKind::kernel) continue;
    const RuntimeAddress address(std::exchange(location.address, 0));
    if (text_start_ <= address && address < text_end_) {
      location.address = address - text_start_;
      continue;
    }
    auto code = others_.upper_bound(address);
    if (code == others_.begin() || address >= (--code)->second.end) {
      give_name(location, "[unknown]");
      continue;
    }
    const auto& [end, name, is_module] = code->second;
    give_name(location, is_module ? '[' + name + ']' : name);
    if (const auto now = loaded.find(name); is_module && now != loaded.end()) {
      in_modules.push_back(&location);
      addresses_now.push_back(now->second.start + (address - code->first));
    }
  }
  const symbols::Names names = symbolizer.name_kernel(addresses_now);
  for (size_t index = 0; index < names.addresses.size(); ++index) {
    const std::vector<symbols::FunctionLine>& frames = names.addresses[index].frames;
    if (!frames.empty()) give_name(*in_modules[index], names.function(frames.back()).name);
  }
}

}  // namespace unspool::import
