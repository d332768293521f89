#include "naming/locations.h"

#include <absl/container/btree_map.h>
#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <functional>
#include <future>
#include <optional>
#include <thread>
#include <tuple>

#include "base/file.h"
#include "base/text.h"
#include "elf/debug_files.h"
#include "elf/load_bias.h"
#include "naming/folded_frames.h"
#include "profile/markers.h"
#include "symbols/kernel_symbols.h"

namespace unspool::naming {
namespace {

using namespace profile;

// The unnamed locations of one object.
struct Batch {
  ObjectId object = kNoObject;
  bool is_kernel = false;
  std::vector<LocationId> locations;
  std::vector<uint64_t> addresses;  // Sorted and distinct.
  std::optional<symbols::Names> names;
  elf::FilePtr file;  // That the names came from.

  template <class Address>
  std::vector<Address> addresses_as() const {
    return std::vector<Address>(addresses.begin(), addresses.end());
  }
};

using Filter = std::function<bool(const Location&)>;

std::vector<Batch> gather(const Profile& profile, const Filter& is_wanted) {
  absl::btree_map<std::pair<ObjectId, bool>, Batch> by_object;
  for (LocationId id = 0; id < profile.locations.size(); ++id) {
    const Location& location = profile.locations[id];
    const bool is_kernel = location.kind == FrameKind::kernel;
    if (!location.lines.empty() || !is_wanted(location)) continue;
    Batch& batch = by_object[{location.object, is_kernel}];
    batch.object = location.object;
    batch.is_kernel = is_kernel;
    batch.locations.push_back(id);
    batch.addresses.push_back(location.address);
  }
  std::vector<Batch> batches;
  for (auto& [key, batch] : by_object) {
    std::ranges::sort(batch.addresses);
    batch.addresses.erase(std::ranges::unique(batch.addresses).begin(), batch.addresses.end());
    batches.push_back(std::move(batch));
  }
  return batches;
}

void for_each_in_parallel(std::span<Batch> batches, Log& log,
                          const std::function<void(Batch&)>& work) {
  // Each worker holds an object's debug information, so more of them would cost memory.
  constexpr size_t kMaxWorkers = 8;
  constexpr std::chrono::milliseconds kProgressInterval(300);
  std::atomic<size_t> next = 0;
  std::atomic<size_t> done = 0;
  const size_t cores = std::clamp<size_t>(std::thread::hardware_concurrency(), 1, kMaxWorkers);
  std::vector<std::future<void>> workers(std::min(cores, batches.size()));
  for (std::future<void>& worker : workers) {
    worker = std::async(std::launch::async, [&] {
      for (size_t i = next++; i < batches.size(); i = next++, ++done) work(batches[i]);
    });
  }
  bool showed_progress = false;
  for (std::future<void>& worker : workers) {
    while (worker.wait_for(kProgressInterval) == std::future_status::timeout) {
      log.progress("Naming frames: {} of {} objects done", done.load(), batches.size());
      showed_progress = true;
    }
    worker.get();
  }
  if (showed_progress) log.progress("");
}

// Adds functions to a profile, each once.
class FunctionTable {
 public:
  // The profile must not gain more than `room` functions: the keys point into it.
  FunctionTable(Profile& profile, size_t room) : functions_(&profile.functions) {
    functions_->reserve(functions_->size() + room);
    for (FunctionId id = 0; id < functions_->size(); ++id) ids_.emplace(key((*functions_)[id]), id);
  }

  FunctionId add(Function function) {
    if (const auto found = ids_.find(key(function)); found != ids_.end()) return found->second;
    const auto id = static_cast<FunctionId>(functions_->size());
    ids_.emplace(key(functions_->emplace_back(std::move(function))), id);
    return id;
  }

 private:
  using Key =
      std::tuple<std::string_view, std::string_view, std::string_view, uint32_t, std::string_view>;

  static Key key(const Function& function) {
    return {function.name, function.system_name, function.file, function.start_line,
            function.home_file};
  }

  std::vector<Function>* functions_;
  absl::flat_hash_map<Key, FunctionId> ids_;
};

std::string stand_in_name(const Profile& profile, const Batch& batch, uint64_t address) {
  // A runtime address of the kernel would give away where KASLR put it.
  if (batch.object == kNoObject || batch.is_kernel) return "[unknown]";
  return fmt::format("{}+{:#x}", base_name(profile.objects[batch.object].path), address);
}

void apply(Profile& profile, const Batch& batch, symbols::Names names, FunctionTable& table,
           FoldedLocations& folded) {
  std::vector<FunctionId> ids;
  ids.reserve(names.functions.size());
  for (symbols::Function& function : names.functions) {
    ids.push_back(
        table.add({std::move(function.name), std::move(function.system_name),
                   std::move(function.file), function.start_line, std::move(function.home_file)}));
  }
  const auto lines_of = [&](const std::vector<symbols::FunctionLine>& frames) {
    std::vector<Line> lines;
    lines.reserve(frames.size());
    for (const symbols::FunctionLine& frame : frames) {
      lines.push_back({ids[frame.function], frame.line, frame.column});
    }
    return lines;
  };
  names.addresses.resize(batch.addresses.size());
  for (const LocationId id : batch.locations) {
    Location& location = profile.locations[id];
    const auto at = std::ranges::lower_bound(batch.addresses, location.address);
    const symbols::NamedAddress& place = names.addresses[at - batch.addresses.begin()];
    location.lines = lines_of(place.frames);
    for (const symbols::Reading& reading : place.readings) {
      folded[id].push_back({lines_of(reading.frames), reading.is_described});
    }
    if (location.lines.empty()) {
      const uint64_t start = place.start.value_or(location.address);
      location.lines.push_back({table.add({.name = stand_in_name(profile, batch, start)})});
    }
  }
  if (batch.object != kNoObject) profile.objects[batch.object].named = true;
}

void apply_all(Profile& profile, std::span<Batch> batches, symbols::Symbolizer& symbolizer) {
  size_t room = 0;
  for (const Batch& batch : batches) {
    if (batch.names) room += batch.names->functions.size() + batch.addresses.size();
  }
  if (room == 0) return;
  FunctionTable table(profile, room);
  FoldedLocations folded;
  for (Batch& batch : batches) {
    if (batch.names) apply(profile, batch, *std::move(batch.names), table, folded);
  }
  tell_folded_frames_apart(profile, folded, [&](const Location& call) {
    const auto batch = std::ranges::find(batches, call.object, &Batch::object);
    if (call.kind != FrameKind::native || batch == batches.end() || !batch->file)
      return std::string();
    return symbolizer.callee_at(batch->file, ElfAddress(call.address));
  });
}

void name_now(Profile& profile, std::span<const elf::FilePtr> files,
              symbols::Symbolizer& symbolizer, Log& log, const Filter& is_wanted) {
  std::vector<Batch> batches = gather(profile, is_wanted);
  // The kernel goes first, because reading its symbols is usually the longest job.
  std::ranges::partition(batches, &Batch::is_kernel);
  for_each_in_parallel(batches, log, [&](Batch& batch) {
    if (batch.is_kernel) {
      batch.names = symbolizer.name_kernel(batch.addresses_as<RuntimeAddress>());
    } else if (batch.object < files.size() && files[batch.object]) {
      batch.file = files[batch.object];
      batch.names = symbolizer.name(batch.file, batch.addresses_as<ElfAddress>());
    } else {
      batch.names.emplace();
    }
  });
  apply_all(profile, batches, symbolizer);
}

bool is_code(const Location& location) {
  return location.kind == FrameKind::native || location.kind == FrameKind::kernel;
}

bool has_kernel_frames(const Profile& profile) {
  return std::ranges::any_of(profile.locations, [](const Location& location) {
    return location.kind == FrameKind::kernel;
  });
}

std::vector<ElfAddress> addresses_in(const elf::File& file, const Object& object,
                                     const Batch& batch) {
  const uint64_t bias = elf::load_bias(file, batch.addresses.front(), object.start, object.limit,
                                       FileOffset(object.file_offset));
  std::vector<ElfAddress> addresses = batch.addresses_as<ElfAddress>();
  for (ElfAddress& address : addresses) address = address - bias;
  return addresses;
}

}  // namespace

void name_locations(Profile& profile, std::span<const elf::FilePtr> files,
                    symbols::Symbolizer& symbolizer, Log& log, const Filter& is_left) {
  name_now(profile, files, symbolizer, log, [&](const Location& location) {
    return is_code(location) && !(is_left && is_left(location));
  });
}

void defer_names(Profile& profile, std::span<const elf::FilePtr> files,
                 symbols::Symbolizer& symbolizer, Log& log) {
  const symbols::KernelImage image =
      (has_kernel_frames(profile) ? symbolizer.kernel_image() : std::nullopt)
          .value_or(symbols::KernelImage());
  const auto can_wait = [&](const Location& location) {
    if (location.object == kNoObject) return false;
    if (location.kind == FrameKind::kernel) {
      const RuntimeAddress address(location.address);
      return !image.build_id.empty() && image.text_start <= address && address < image.text_end;
    }
    const Object& object = profile.objects[location.object];
    return !object.build_id.empty() && !object.path.starts_with('[');
  };
  name_now(profile, files, symbolizer, log,
           [&](const Location& location) { return is_code(location) && !can_wait(location); });
}

void hide_kernel_addresses(Profile& profile, symbols::Symbolizer& symbolizer) {
  std::vector<Location*> locations;
  std::vector<RuntimeAddress> addresses;
  for (Location& location : profile.locations) {
    if (location.kind != FrameKind::kernel) continue;
    locations.push_back(&location);
    addresses.emplace_back(location.address);
  }
  if (locations.empty()) return;
  const std::vector<uint64_t> offsets = symbolizer.kernel_offsets(addresses);
  for (size_t i = 0; i < locations.size(); ++i) {
    Location& location = *locations[i];
    location.address = offsets[i];
    if (location.lines.empty()) profile.objects.at(location.object).named = false;
  }
  for (Object& object : profile.objects) {
    if (object.path != kKernelPath) continue;
    object.build_id = symbols::running_kernel_build_id();
    object.limit = kMostKernelBytes;
  }
}

void name_later(Profile& profile, symbols::Symbolizer& symbolizer, Log& log) {
  std::vector<Batch> batches = gather(profile, [&](const Location& location) {
    return is_code(location) && location.object != kNoObject &&
           !profile.objects[location.object].build_id.empty();
  });
  for_each_in_parallel(batches, log, [&](Batch& batch) {
    const Object& object = profile.objects[batch.object];
    if (batch.is_kernel) {
      batch.names = symbolizer.name_kernel_offsets(object.build_id, batch.addresses);
    } else if (const elf::FilePtr file =
                   symbolizer.debug_files().find_object(object.path, object.build_id)) {
      batch.names = symbolizer.name(file, addresses_in(*file, object, batch));
      symbolizer.forget(file);
      batch.file = file;
    }
    if (batch.names) return;
    log.warn("no names for {}: no file with build ID {} was found; try {} or DEBUGINFOD_URLS",
             printable(object.path), printable(object.build_id),
             batch.is_kernel ? "--vmlinux" : "--debug-dir");
  });
  apply_all(profile, batches, symbolizer);
  for (const Batch& batch : batches) symbolizer.forget(batch.file);
}

}  // namespace unspool::naming
