#include "symbols/symbolizer.h"

#include <absl/container/flat_hash_map.h>
#include <sys/stat.h>

#include <mutex>

#include "base/error.h"
#include "base/text.h"
#include "elf/debug_files.h"
#include "symbols/kernel_namer.h"
#include "symbols/object_namer.h"

namespace unspool::symbols {
namespace {

void require_folder(const std::string& path) {
  struct stat status{};
  if (stat(path.c_str(), &status) != 0) throw Error::from_errno("--debug-dir {}", path);
  if (!S_ISDIR(status.st_mode)) {
    throw Error(ErrorKind::usage, "--debug-dir {}: not a folder", path)
        .with_remedy("name the folder that holds the debug files");
  }
}

}  // namespace

struct Symbolizer::State {
  struct Object {
    std::mutex mutex;
    std::optional<ObjectNamer> namer;
  };

  State(Options options, Log& to)
      : log(&to),
        is_short_of_memory(std::move(options.is_short_of_memory)),
        debug_files(std::move(options.debug_dirs), to),
        kernel(options.vmlinux, debug_files, to) {}

  template <class Work>
  auto with_namer(const elf::FilePtr& file, Work work) {
    std::shared_ptr<Object> object;
    {
      const std::scoped_lock lock(objects_mutex);
      std::shared_ptr<Object>& slot = objects[file];
      if (!slot) slot = std::make_shared<Object>();
      object = slot;
    }
    const std::scoped_lock lock(object->mutex);
    return work(object->namer ? *object->namer : object->namer.emplace(file, debug_files, *log));
  }

  Log* log;
  std::function<bool()> is_short_of_memory;
  elf::DebugFiles debug_files;
  std::mutex objects_mutex;
  absl::flat_hash_map<elf::FilePtr, std::shared_ptr<Object>> objects;
  std::mutex kernel_mutex;
  KernelNamer kernel;
};

Symbolizer::Symbolizer(Options options, Log& log) {
  for (const std::string& folder : options.debug_dirs) require_folder(folder);
  state_ = std::make_unique<State>(std::move(options), log);
}

Symbolizer::~Symbolizer() = default;

Names Symbolizer::name(const elf::FilePtr& file, std::span<const ElfAddress> addresses) {
  try {
    Names names =
        state_->with_namer(file, [&](ObjectNamer& namer) { return namer.name(addresses); });
    if (state_->is_short_of_memory && state_->is_short_of_memory()) forget(file);
    return names;
  } catch (const std::bad_alloc&) {
    forget(file);
    state_->log->warn("no names for {}: there is not enough memory to read them",
                      printable(file->path()));
    return {.places = std::vector<Place>(addresses.size())};
  }
}

std::string Symbolizer::callee_at(const elf::FilePtr& file, ElfAddress call) {
  return state_->with_namer(file, [&](ObjectNamer& namer) { return namer.callee_at(call); });
}

std::vector<uint64_t> Symbolizer::kernel_offsets(std::span<const RuntimeAddress> addresses) {
  const std::scoped_lock lock(state_->kernel_mutex);
  return state_->kernel.offsets_of(addresses);
}

Names Symbolizer::name_kernel(std::span<const RuntimeAddress> addresses) {
  const std::scoped_lock lock(state_->kernel_mutex);
  return state_->kernel.name(addresses);
}

std::optional<Names> Symbolizer::name_kernel_offsets(const std::string& build_id,
                                                     std::span<const uint64_t> offsets) {
  const std::scoped_lock lock(state_->kernel_mutex);
  return state_->kernel.name_offsets(build_id, offsets);
}

void Symbolizer::forget(const elf::FilePtr& file) {
  const std::scoped_lock lock(state_->objects_mutex);
  state_->objects.erase(file);
}

Sources Symbolizer::sources(const elf::FilePtr& file) {
  return state_->with_namer(file, [](ObjectNamer& namer) { return namer.sources(); });
}

elf::FilePtr Symbolizer::debug_file(const elf::FilePtr& file) {
  return state_->with_namer(file, [](ObjectNamer& namer) { return namer.debug_file(); });
}

std::optional<KernelImage> Symbolizer::kernel_image() {
  const std::scoped_lock lock(state_->kernel_mutex);
  return state_->kernel.image();
}

elf::DebugFiles& Symbolizer::debug_files() { return state_->debug_files; }

}  // namespace unspool::symbols
