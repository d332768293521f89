#include "runtimes/hotspot/jvm.h"

#include "runtimes/hotspot/layout.h"

namespace unspool::runtimes::hotspot {

Jvm::Jvm(const elf::File& library, uint64_t bias, const Tables& tables, const Memory& reader,
         const process::System& system)
    : classes(tables, reader),
      layout(read_layout(tables, reader, classes)),
      heap(tables, reader, layout, classes),
      methods(tables, reader, classes),
      compilations(tables, reader, layout, methods),
      stubs(library, bias, tables, reader, layout),
      thread_names(tables, reader, layout, classes, heap, system),
      call_stub(std::make_shared<const Method>("call_stub")),
      interpreter(std::make_shared<const Method>("Interpreter")),
      // The walker steps over this method's frame without its address, so we can't read its name.
      continuation_entry(std::make_shared<const Method>("jdk/internal/vm/Continuation",
                                                        "enterSpecial", "Continuation.java",
                                                        std::vector<Method::Line>())) {}

CodeFrame Jvm::identify(uint64_t address, const abi::runtime_frame& note, uint64_t time) {
  const uint64_t kind = note.function & abi::HOTSPOT_NOTE_MASK;
  const auto position = static_cast<uint32_t>(note.position);
  switch (kind) {
    case abi::HOTSPOT_INTERPRETED: return methods.identify(note.function, position, time);
    case abi::HOTSPOT_COMPILED:
      return compilations.identify(note.function, position, address, time);
    case abi::HOTSPOT_STUB: return {stubs.find(note.function - kind, address, time)};
    case abi::HOTSPOT_CALL_STUB: return {call_stub};
    case abi::HOTSPOT_CALLING: return {interpreter};
    case abi::HOTSPOT_CONTINUATION: return {continuation_entry};
    default: return {};
  }
}

}  // namespace unspool::runtimes::hotspot
