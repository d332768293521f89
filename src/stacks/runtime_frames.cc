#include "stacks/runtime_frames.h"

namespace unspool::stacks {
namespace {

const runtimes::Code* keep(Stack& stack, const runtimes::Code& code) {
  if (stack.codes.empty() || stack.codes.back().get() != &code) {
    stack.codes.push_back(code.shared_from_this());
  }
  return &code;
}

}  // namespace

std::vector<runtimes::NativeFrame> native_frames(const Stack& stack, size_t first,
                                                 std::span<const uint32_t> ends) {
  std::vector<runtimes::NativeFrame> natives;
  natives.reserve(stack.frames.size() - first);
  uint32_t end = 0;
  for (const Frame& frame : std::span(stack.frames).subspan(first)) {
    if (natives.size() < ends.size()) end = ends[natives.size()];
    natives.push_back({frame.file, ElfAddress(frame.address), end});
  }
  return natives;
}

void insert_interpreted_frames(Stack& stack, size_t first,
                               std::span<const runtimes::MixedFrame> mixed) {
  const std::span user = std::span(stack.frames).subspan(first);
  const std::vector natives(user.begin(), user.end());
  stack.frames.resize(first);
  for (const auto [function, position] : mixed) {
    stack.frames.push_back(function == nullptr ? natives[position]
                                               : Frame{.address = position,
                                                       .kind = profile::FrameKind::interpreted,
                                                       .code = keep(stack, *function)});
  }
}

void link_generated_frames(Stack& stack, size_t first, runtimes::Jits& jits, uint64_t time) {
  runtimes::jit::JitProcess* process = nullptr;
  for (Frame& frame : std::span(stack.frames).subspan(first)) {
    if (frame.kind != profile::FrameKind::jit) continue;
    if (process == nullptr) process = &jits.of(stack.pid);
    const runtimes::Code* function = process->find(frame.address, time);
    frame.code = keep(stack, function != nullptr ? *function : *process);
  }
}

}  // namespace unspool::stacks
