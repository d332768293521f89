#include "runtimes/interpreters.h"

#include <absl/hash/hash.h>

#include "base/error.h"
#include "base/text.h"

namespace unspool::runtimes {
namespace {

bool is_still_mapped(const process::Process& process, const process::Mapping& mapping) {
  const process::Mapping* now = process.space->find(mapping.start);
  return now != nullptr && now->has_same_code_as(mapping);
}

}  // namespace

abi::runtime Interpreters::Build::layout() const {
  abi::runtime runtime = interpreter->layout();
  runtime.build = fingerprint;
  return runtime;
}

abi::runtime Interpreters::Instance::layout() const {
  abi::runtime runtime = build->layout();
  runtime.bias = mapping.start.value - mapping.address.value;
  runtime.generation = functions.generation();
  return runtime;
}

std::shared_ptr<Interpreters::Build> Interpreters::recognise(const process::MappedFile& file) {
  constexpr size_t kMostFiles = 16384;
  if (builds_.size() >= kMostFiles) {
    absl::erase_if(builds_, [](const auto& entry) { return entry.second.use_count() <= 1; });
  }
  const auto [entry, is_new] = builds_.try_emplace(file.identity);
  if (!is_new) return entry->second;
  try {
    for (const auto recogniser : kRecognisers) {
      std::unique_ptr<Interpreter> interpreter = recogniser(*file.elf);
      if (!interpreter) continue;
      if (!publisher_.process)
        throw Error(ErrorKind::unsupported, "interpreted ones need the BPF back end");
      const auto fingerprint =
          static_cast<uint32_t>(absl::HashOf(file.elf->size(), file.elf->build_id()));
      entry->second =
          std::make_shared<Build>(Build{file.identity, std::move(interpreter), fingerprint});
      break;
    }
  } catch (const Error& error) {
    log_.warn("only native frames are shown for {}: {}", printable(file.path), error.what());
  }
  return entry->second;
}

void Interpreters::expect(const process::MappedFile& executable) {
  const std::shared_ptr<Build> build = executable.elf ? recognise(executable) : nullptr;
  if (build) publish_program(executable, executable, *build);
}

void Interpreters::on_mapping(const process::Process& process, const process::Mapping& mapping) {
  const Instance* instance = adopt(process, mapping);
  if (instance == nullptr || publish_program(*mapping.file, *mapping.file, *instance->build))
    return;
  // The interpreter is in a library, so one of the process's other files is its executable.
  for (const auto& [end, other] : process.space->mappings()) {
    if (other.file && publish_program(*other.file, *mapping.file, *instance->build)) return;
  }
}

const Interpreters::Instance* Interpreters::adopt(const process::Process& process,
                                                  const process::Mapping& mapping) {
  if (!mapping.file || !mapping.file->elf) return nullptr;
  const auto old = instances_.find(process.pid);
  if (old != instances_.end() && is_still_mapped(process, old->second.mapping)) return nullptr;
  std::shared_ptr<Build> build = recognise(*mapping.file);
  if (!build) return nullptr;
  Instance instance{std::move(build), mapping, FunctionTable(++last_generation_)};
  const abi::runtime runtime = instance.layout();
  using abi::RUNTIME_V8;
  instance.identity = RUNTIME_IDENTITY(runtime);
  publish(process.pid, instance);
  return &instances_.insert_or_assign(process.pid, std::move(instance)).first->second;
}

// Returns false if `executable` is not one.
bool Interpreters::publish_program(const process::MappedFile& executable,
                                   const process::MappedFile& holder, const Build& build) const {
  if (!executable.elf) return false;
  const auto program = describe_program(*executable.elf, *holder.elf, build.layout());
  if (program) publisher_.program(*program);
  return program.has_value();
}

void Interpreters::on_process(process::ProcessChange change, const process::Process& process) {
  using process::ProcessChange;
  if (change == ProcessChange::started && !instances_.empty()) {
    for (const auto& [end, inherited] : process.space->mappings()) adopt(process, inherited);
  } else if (change == ProcessChange::executed || change == ProcessChange::ended) {
    if (instances_.erase(process.pid) != 0) publisher_.process(process.pid, nullptr);
  }
}

void Interpreters::publish(process::Pid pid, const Instance& instance) const {
  const abi::runtime runtime = instance.layout();
  publisher_.process(pid, &runtime);
}

void Interpreters::on_text(const abi::text_record& record, ByteSpan piece) {
  const auto found = instances_.find(record.header.pid);
  if (found == instances_.end() || found->second.identity != record.runtime) return;
  Instance& instance = found->second;
  if (record.part == abi::TEXT_UNREADABLE) {
    // The kernel's walker can't fault a page in, but we can, for the next sample.
    std::array<uint8_t, abi::TEXT_PIECE_SIZE> ignored{};
    process::read_memory(record.header.tid, RuntimeAddress(record.detail), ignored);
  }
  add_text(instance, readers_[record.header.slot], record, piece);
  if (instance.functions.is_full()) {
    instance.functions.start_afresh(++last_generation_);
    publish(record.header.pid, instance);
  }
}

void Interpreters::add_text(Instance& instance, DescriptionReader& reader,
                            const abi::text_record& record, ByteSpan piece) {
  std::optional<Description> whole = reader.add(record, piece);
  if (!whole) return;
  const size_t bytes = whole->name.size() + whole->file.size() + whole->lines.size();
  instance.functions.add(record.function,
                         instance.build->interpreter->make_function(*std::move(whole)), bytes);
}

Walk Interpreters::walk(process::Pid pid, const RestingThread& thread,
                        std::span<const NativeFrame> natives) {
  Instance& instance = instances_.at(pid);
  DescriptionReader reader;
  return walk_resting_thread(instance.layout(), thread, natives,
                             [&](const abi::text_record& record, ByteSpan piece) {
                               add_text(instance, reader, record, piece);
                             });
}

std::vector<MixedFrame> Interpreters::mix(process::Pid pid, const Walk& walk,
                                          std::span<const NativeFrame> natives) {
  Instance& instance = instances_.at(pid);
  Build& build = *instance.build;
  Interpreter& interpreter = *build.interpreter;
  if (!std::exchange(build.is_studied, true)) {
    interpreter.study(*instance.mapping.file->elf, *frame_info_(*instance.mapping.file));
  }
  std::vector<RoleAndEnd> roles(natives.size());
  // A walk by the layout of a program that has since been replaced finds no place.
  for (size_t i = 0; i < natives.size() && instance.identity == walk.runtime; ++i) {
    const NativeFrame& frame = natives[i];
    roles[i].end = frame.end;
    if (frame.file == nullptr) {
      roles[i].role = interpreter.role_of_generated_code();
    } else if (frame.file->identity == build.identity) {
      roles[i].role = interpreter.role_of(frame.address);
    }
  }

  std::vector<MixedFrame> mixed;
  for (const auto [is_interpreted, index] : weave(walk, roles, show_dispatch_)) {
    if (!is_interpreted) {
      mixed.push_back({nullptr, index});
    } else if (const Code* function = instance.functions.get(walk.frames[index].function)) {
      mixed.push_back({function, static_cast<uint32_t>(walk.frames[index].position)});
    }
  }
  return mixed;
}

}  // namespace unspool::runtimes
