#include "runtimes/dotnet/module.h"

#include <algorithm>

#include "base/error.h"
#include "base/file.h"
#include "base/text.h"
#include "base/units.h"
#include "runtimes/characters.h"

namespace unspool::runtimes::dotnet {
namespace {

// Where some field is known to be in its object.
struct Fields {
  uint64_t first = 0;
  uint64_t last = 0;
};
constexpr Fields kAssemblyInModule{192, 384};
constexpr Fields kLayoutsInImage{96, 176};
constexpr Fields kPrecompiledInfoInModule{512, 1536};
constexpr Fields kEntryMapInInfo{256, 640};

// Reads the path of a PEImage, which is in UTF-16. One that was loaded from bytes has none.
std::string read_path(uint64_t image, const Memory& memory) {
  const size_t size = std::min<size_t>(memory.number<uint32_t>(image), 8 * kKiB);
  std::string path;
  append_characters(path, memory.bytes(memory.pointer(image + 16), size), 2);
  return path.substr(0, path.find('\0'));
}

// Looks in one of the runtime's HashMaps, whose first bucket holds only the number of the others.
uint64_t look_up(uint64_t buckets, uint64_t key, const Memory& memory) {
  struct Bucket {
    std::array<uint64_t, 4> keys, values;
  };
  constexpr uint64_t kMostBuckets = 1 << 24;
  constexpr int kMostTries = 256;
  const uint64_t count = memory.pointer(buckets);
  if (count < 2 || count > kMostBuckets) return 0;
  auto seed = static_cast<uint32_t>(key >> 2);
  const auto stride =
      static_cast<uint32_t>(1 + ((static_cast<uint32_t>(key >> 5) + 1) % (count - 1)));
  for (int tries = 0; tries < kMostTries; ++tries, seed += stride) {
    const auto bucket = memory.number<Bucket>(buckets + (sizeof(Bucket) * (1 + (seed % count))));
    // A pointer is stored halved, to free the top bit. In the first value, that marks an overflow.
    for (size_t slot = 0; slot < bucket.keys.size(); ++slot) {
      if (bucket.keys[slot] == key) return bucket.values[slot] << 1;
    }
    if (bucket.values[0] >> 63 == 0) break;
  }
  return 0;
}

}  // namespace

Module::Module(uint64_t address, process::Pid pid, const Services& services)
    : address_(address), memory_(services.system, pid) {
  const uint64_t image = find_image();
  if (!image_) return;
  names_.emplace(Metadata(image_->metadata()));
  open_pdb(read_path(image, memory_), pid, services);
}

// The module points to a PEAssembly, and that to a PEImage, which this returns. That has up to two
// layouts of the file in memory, of which the last is the one that runs.
uint64_t Module::find_image() {
  for (uint64_t offset = kAssemblyInModule.first; offset <= kAssemblyInModule.last; offset += 8) {
    assembly_field_ = address_ + offset;
    assembly_ = memory_.pointer(assembly_field_);
    const uint64_t image = memory_.pointer(assembly_ + 8);
    for (uint64_t layout = kLayoutsInImage.last; image != 0 && layout >= kLayoutsInImage.first;
         layout -= 8) {
      image_ = Image::at(memory_.pointer(memory_.pointer(image + layout) + 8), memory_);
      if (image_) return image;
    }
  }
  return 0;
}

void Module::open_pdb(const std::string& own_path, process::Pid pid, const Services& services) {
  std::optional<Image::Pdb> wanted = image_ ? image_->pdb() : std::nullopt;
  if (!wanted) return;
  pdb_id_ = wanted->id;
  if (!wanted->embedded.empty()) {
    pdb_.emplace(source_in(std::move(wanted->embedded)));
    return;
  }
  if (!own_path.starts_with('/')) return;
  const std::string path = own_path.substr(0, own_path.rfind('/') + 1) + wanted->name;
  try {
    pdb_.emplace(source_in(
        open_regular_file_in_root(services.system.open_root_of_process(pid).get(), path)));
  } catch (const Error& error) {
    warn_if_out_of_descriptors(error, services.log);  // Most assemblies are shipped without one.
    return;
  }
  if (has_id(*pdb_, pdb_id_)) return;
  services.log.warn("no lines are shown from {}: it is not the portable PDB that was built with {}",
                    printable(path), printable(base_name(own_path)));
  pdb_.reset();
}

std::string Module::name_of(uint32_t method_row) const {
  return names_ ? names_->of(method_row) : "";
}

// A new build may have been written over the file since it was opened.
MethodLines Module::lines_of(uint32_t method_row) const {
  return pdb_ && has_id(*pdb_, pdb_id_) ? read_lines(*pdb_, method_row) : MethodLines();
}

Source Module::precompiled_debug_info() const {
  constexpr uint32_t kDebugInfoSection = 105;
  return image_ ? image_->ready_to_run_section(kDebugInfoSection) : source_in(Bytes());
}

// A ReadyToRunInfo points to the image's header. For a composite image, the map is in another.
uint64_t Module::find_precompiled_info() const {
  constexpr uint64_t kHeader = 16;
  constexpr uint64_t kComposite = 40;
  for (uint64_t offset = kPrecompiledInfoInModule.first; offset <= kPrecompiledInfoInModule.last;
       offset += 8) {
    const uint64_t info = memory_.pointer(address_ + offset);
    if (info != 0 && as_text(memory_.bytes(memory_.pointer(info + kHeader), 3)) == "RTR") {
      return memory_.pointer(info + kComposite);
    }
  }
  return 0;
}

uint64_t Module::precompiled_method_at(uint64_t entry) {
  if (entry_map_field_ != 0) return look_up(memory_.pointer(entry_map_field_), entry, memory_);
  const uint64_t info = find_precompiled_info();
  for (uint64_t offset = kEntryMapInInfo.first; info != 0 && offset <= kEntryMapInInfo.last;
       offset += 8) {
    if (const uint64_t method = look_up(memory_.pointer(info + offset), entry, memory_)) {
      entry_map_field_ = info + offset;
      return method;
    }
  }
  return 0;
}

}  // namespace unspool::runtimes::dotnet
