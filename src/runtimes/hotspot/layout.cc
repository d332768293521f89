#include "runtimes/hotspot/layout.h"

#include <algorithm>
#include <bit>
#include <vector>

#include "bpf/runtimes/state.h"

namespace unspool::runtimes::hotspot {
namespace {

struct CodeHeap {
  uint64_t start = 0;
  uint64_t end = 0;
  uint64_t segment_map = 0;
  uint8_t segment_bits = 0;
};

std::vector<CodeHeap> read_code_heaps(const Tables& tables, const Memory& memory) {
  uint64_t pointers = tables.get("CodeCache::_heaps|CodeCache::_heap");
  uint32_t count = 1;
  if (tables.find("CodeCache::_heaps")) {
    const uint64_t list = memory.pointer(pointers);
    count = memory.number<uint32_t>(
        list + tables.get("GrowableArrayBase::_len|GenericGrowableArray::_len"));
    pointers = memory.pointer(list + tables.get("GrowableArray<int>::_data"));
  }
  if (count == 0 || count > abi::HOTSPOT_CODE_HEAPS) throw unknown_jvm("has an unusual code cache");
  std::vector<CodeHeap> heaps;
  for (uint32_t index = 0; index < count; ++index) {
    const uint64_t heap = memory.pointer(pointers + (sizeof(uint64_t) * index));
    const uint64_t space = heap + tables.get("CodeHeap::_memory");
    const uint64_t low = tables.get("VirtualSpace::_low");
    heaps.push_back({memory.pointer(space + low),
                     memory.pointer(space + tables.get("VirtualSpace::_high_boundary")),
                     memory.pointer(heap + tables.get("CodeHeap::_segmap") + low),
                     memory.number<uint8_t>(heap + tables.get("CodeHeap::_log2_segment_size"))});
  }
  std::ranges::sort(heaps, {}, &CodeHeap::start);
  return heaps;
}

uint32_t offset_in_code_cache(const abi::hotspot_layout& layout, uint64_t address) {
  if (address - layout.code_start >= layout.code_size)
    throw unknown_jvm("has code outside its cache");
  return static_cast<uint32_t>(address - layout.code_start);
}

void describe_code_cache(const Tables& tables, const Memory& memory, abi::hotspot_layout& layout) {
  const std::vector<CodeHeap> heaps = read_code_heaps(tables, memory);
  layout.code_start = heaps.front().start;
  layout.code_size = static_cast<uint32_t>(heaps.back().end - layout.code_start);
  layout.segment_bits = heaps.front().segment_bits & 31;
  layout.block_header = tables.get<uint8_t>("HeapBlock");
  std::ranges::fill(layout.code_heaps, layout.code_size);
  for (size_t index = 0; index < heaps.size(); ++index) {
    layout.code_heaps[index] = offset_in_code_cache(layout, heaps[index].start);
    layout.segment_maps[index] = heaps[index].segment_map;
  }
  layout.call_stub_return = offset_in_code_cache(
      layout, memory.pointer(tables.get("StubRoutines::_call_stub_return_address")));
}

void describe_blobs(const Tables& tables, abi::hotspot_layout& layout) {
  const auto blob_field = [&](std::string_view names) {
    const auto offset = tables.get<uint8_t>(names);
    if (offset > UINT8_MAX - sizeof(uint64_t)) throw unknown_jvm("has an unusual nmethod");
    layout.blob_fields = std::max<uint8_t>(layout.blob_fields, offset + sizeof(uint64_t));
    return offset;
  };
  layout.blob_name = blob_field("CodeBlob::_name");
  layout.blob_size = blob_field("CodeBlob::_size");
  layout.header_size = blob_field("CodeBlob::_header_size");
  layout.frame_size = blob_field("CodeBlob::_frame_size");
  layout.frame_complete = blob_field("CodeBlob::_frame_complete_offset");
  layout.has_code_pointers = tables.find("CodeBlob::_code_begin").has_value();
  layout.code_begin = blob_field("CodeBlob::_code_begin|CodeBlob::_code_offset");
  layout.deopt_handler = blob_field(
      "CompiledMethod::_deopt_handler_begin|nmethod::_deopt_handler_offset|"
      "nmethod::_deoptimize_offset");
  layout.handle_deopt_handler = blob_field(
      "CompiledMethod::_deopt_mh_handler_begin|nmethod::_deopt_mh_handler_offset|"
      "nmethod::_deoptimize_mh_offset");
  layout.nmethod_size = tables.get<uint16_t>("nmethod");
  layout.compile_id = tables.get<uint16_t>("nmethod::_compile_id");
  layout.original_pc = tables.get<uint16_t>("nmethod::_orig_pc_offset");
}

// The tables don't give the frame's slots or the registers. They are in the JDK's frame_x86.hpp,
// frame_aarch64.hpp and assembler_aarch64.hpp.
void describe_interpreter(const Tables& tables, const Memory& memory, abi::hotspot_layout& layout) {
  const uint64_t queue = memory.pointer(tables.get("AbstractInterpreter::_code"));
  layout.interpreter =
      offset_in_code_cache(layout, memory.pointer(queue + tables.get("StubQueue::_stub_buffer")));
  layout.interpreter_size = memory.number<uint32_t>(queue + tables.get("StubQueue::_buffer_limit"));
  const int version = tables.version();
  const int8_t usual_slot = UNSPOOL_X86 ? -8 : -9;
  layout.bytecode_slot = version == 8 ? int8_t{-7} : usual_slot;
  layout.sender_register = UNSPOOL_X86 || version < 20 ? 13 : 19;
}

void describe_references(const Tables& tables, const Memory& memory, abi::hotspot_layout& layout) {
  if (tables.is_on("UseCompressedOops")) {
    layout.reference = abi::HOTSPOT_COMPRESSED;
    layout.heap_base = memory.pointer(tables.get(
        "CompressedOops::_base|CompressedOops::_narrow_oop._base|Universe::_narrow_oop._base"));
    layout.reference_shift = memory.number<uint8_t>(tables.get(
        "CompressedOops::_shift|CompressedOops::_narrow_oop._shift|Universe::_narrow_oop._shift"));
  } else if (tables.is_on("UseZGC") && (tables.version() >= 24 || tables.is_on("ZGenerational"))) {
    layout.reference = abi::HOTSPOT_COLOURED;
  }
}

// The stubs have a blob to themselves, which is among the first in the interpreter's heap.
void find_thaw_stubs(const Tables& tables, const Memory& memory, abi::hotspot_layout& layout) {
  constexpr int kMostBlobs = 256;
  const uint64_t length = tables.get("HeapBlock::Header::_length");
  uint64_t block = layout.code_start +
                   *std::prev(std::ranges::upper_bound(layout.code_heaps, layout.interpreter));
  for (int index = 0; index < kMostBlobs; ++index) {
    const uint64_t blob = block + layout.block_header;
    const std::string name = memory.c_string(memory.pointer(blob + layout.blob_name));
    if (name.starts_with("StubRoutines (continuation")) {
      layout.thaw_stubs = offset_in_code_cache(layout, blob);
      layout.thaw_size = memory.number<uint32_t>(blob + layout.blob_size);
      return;
    }
    block += uint64_t{memory.number<uint32_t>(block + length)} << layout.segment_bits;
  }
  throw unknown_jvm("has virtual threads that lack their stubs");
}

void describe_continuations(const Tables& tables, const Memory& memory, const Classes& classes,
                            abi::hotspot_layout& layout) {
  if (!tables.is_on("VMContinuations")) return;
  const auto field = [&](uint64_t klass, std::string_view name, std::string_view type) {
    const std::optional<uint32_t> offset = classes.field(klass, name, type);
    if (offset && *offset <= UINT8_MAX) return static_cast<uint8_t>(*offset);
    throw unknown_jvm(fmt::format("has virtual threads that lack the field {}", name));
  };
  const uint64_t chunk = classes.well_known("jdk/internal/vm/StackChunk");
  layout.continuation_tail = field(classes.well_known("jdk/internal/vm/Continuation"), "tail", "L");
  layout.chunk_parent = field(chunk, "parent", "L");
  layout.chunk_sp = field(chunk, "sp", "I");
  layout.chunk_stack = static_cast<uint8_t>(classes.instance_size(chunk));
  const bool has_bottom = classes.field(chunk, "bottom", "I").has_value();
  layout.chunk_bottom = field(chunk, has_bottom ? "bottom" : "size", "I");
  if (!has_bottom) layout.chunk_arguments = field(chunk, "argsize", "I");
  find_thaw_stubs(tables, memory, layout);
}

}  // namespace

abi::hotspot_layout read_layout(const Tables& tables, const Memory& memory,
                                const Classes& classes) {
  abi::hotspot_layout layout{};
  describe_code_cache(tables, memory, layout);
  describe_blobs(tables, layout);
  describe_interpreter(tables, memory, layout);
  describe_references(tables, memory, layout);
  describe_continuations(tables, memory, classes, layout);
  return layout;
}

}  // namespace unspool::runtimes::hotspot
