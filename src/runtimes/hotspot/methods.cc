#include "runtimes/hotspot/methods.h"

#include <algorithm>

#include "base/clock.h"
#include "base/units.h"
#include "runtimes/hotspot/counters.h"

namespace unspool::runtimes::hotspot {
namespace {

constexpr size_t kCacheBytes = 3 * kMiB;
constexpr uint64_t kLongestLineTable = 64 * kKiB;
constexpr size_t kMostLoaders = 4096;
constexpr uint16_t kHasLineTable = 1;

}  // namespace

Methods::Methods(const Tables& tables, const Memory& memory, const Classes& classes)
    : memory_(memory),
      classes_(classes),
      version_(tables.version()),
      const_method_(tables.get("Method::_constMethod")),
      header_size_(tables.get<uint8_t>("ConstMethod")),
      whole_size_(tables.get("ConstMethod::_constMethod_size")),
      pool_(tables.get("ConstMethod::_constants")),
      flags_(tables.get("ConstMethod::_flags|ConstMethod::_flags._flags")),
      code_size_(tables.get("ConstMethod::_code_size")),
      name_(tables.get("ConstMethod::_name_index")),
      holder_(tables.get("ConstantPool::_pool_holder")),
      loader_(tables.get("Klass::_class_loader_data|InstanceKlass::_class_loader_data")),
      unloaded_count_(find_counter(tables, memory, "java.cls.unloadedClasses")),
      unloaded_(unloaded_count_ ? memory.number<uint64_t>(*unloaded_count_) : 0),
      entries_(kCacheBytes) {}

size_t Methods::Entry::bytes() const {
  constexpr size_t kOverhead = 96;  // Of the table and of the allocator.
  return sizeof *this + kOverhead + method->bytes();
}

MethodPtr Methods::find(uint64_t address, uint64_t time) {
  const Entry* entry = entry_for(address, time);
  return entry != nullptr ? entry->method : nullptr;
}

CodeFrame Methods::identify(uint64_t address, uint32_t bytecode_pointer, uint64_t time) {
  const Entry* entry = entry_for(address, time);
  if (entry == nullptr) return {};
  uint32_t index = bytecode_pointer - entry->bytecode;
  // Java 8 turns the pointers into indices during a full collection. A native method has zero.
  if (index >= entry->bytecode_size) index = bytecode_pointer;
  // The frame is another method's, or the JVM has yet to fill it in.
  if (entry->bytecode_size != 0 && index >= entry->bytecode_size) return {};
  return {entry->method, entry->method->line_of(index), profile::FrameKind::interpreted};
}

const Methods::Entry* Methods::entry_for(uint64_t address, uint64_t time) {
  if (time > counted_at_) count_unloaded_classes();
  Entry* known = entries_.find(address);
  if (known == nullptr || !is_current(*known, time)) {
    // If the method can't be read any more, its process has gone, and what we know still holds.
    if (std::optional<Entry> now = read(address)) {
      count_unloaded_classes();
      now->ran_at = time;
      now->read_at = counted_at_;
      if (known != nullptr && known->method->is_same_as(*now->method)) {
        now->method = known->method;
        *known = *std::move(now);
      } else {
        if (may_be_successor(*now, known != nullptr, time)) now->doubtful_until = now->read_at;
        known = &entries_.add(address, *std::move(now));
      }
    }
  }
  return known != nullptr && time >= known->doubtful_until ? known : nullptr;
}

// Whether a method that has just been read may have taken the place of the one that ran at `time`.
// That needs a class to have gone since. A class of a loader that we knew before is no suspect: it
// is the classes of a new loader that fall into the very places of an old one's.
bool Methods::may_be_successor(const Entry& entry, bool replaces_known, uint64_t time) {
  if (!unloaded_count_) return replaces_known;
  const uint64_t loader = memory_.pointer(entry.holder + loader_);
  if (witnesses_.size() >= kMostLoaders) witnesses_.clear();
  Witness& witness = witnesses_[loader];
  if (time >= unloaded_at_) {
    witness = {entry.holder, classes_.name_of(entry.holder)};
    return false;
  }
  return replaces_known || memory_.pointer(witness.klass + loader_) != loader ||
         classes_.name_of(witness.klass) != witness.name;
}

void Methods::count_unloaded_classes() {
  const uint64_t count = unloaded_count_ ? memory_.number<uint64_t>(*unloaded_count_) : 0;
  counted_at_ = monotonic_ns();
  if (count > unloaded_) unloaded_at_ = counted_at_;
  unloaded_ = std::max(unloaded_, count);
}

// The limit on time is for the other way to free a method, which is to redefine its class, and for
// JVMs that keep no count.
bool Methods::is_current(const Entry& entry, uint64_t time) const {
  const uint64_t longest = unloaded_count_ ? kSecond : 20 * kMillisecond;
  return time <= entry.read_at || (entry.ran_at >= unloaded_at_ && time - entry.read_at < longest);
}

std::optional<Methods::Entry> Methods::read(uint64_t address) const {
  const uint64_t const_method = memory_.pointer(address + const_method_);
  const Bytes header = memory_.bytes(const_method, header_size_);
  const auto pool = number_at<uint64_t>(header, pool_);
  const uint64_t holder = memory_.pointer(pool + holder_);
  const std::string holder_name = classes_.name_of(holder);
  const std::string name = classes_.constant(pool, number_at<uint16_t>(header, name_));
  const auto code_size = number_at<uint16_t>(header, code_size_);
  const uint64_t size = sizeof(uint64_t) * number_at<uint32_t>(header, whole_size_);
  const uint64_t table = header_size_ + code_size;
  if (holder_name.empty() || name.empty() || size < table) return std::nullopt;

  std::vector<Method::Line> lines;
  if ((number_at<uint16_t>(header, flags_) & kHasLineTable) != 0) {
    lines = read_line_table(
        memory_.bytes(const_method + table, std::min(size - table, kLongestLineTable)), version_);
  }
  return Entry{std::make_shared<const Method>(holder_name, name, classes_.source_file(holder, pool),
                                              std::move(lines)),
               holder, static_cast<uint32_t>(const_method + header_size_), code_size};
}

}  // namespace unspool::runtimes::hotspot
