#include "probes/plans/fetches.h"

#include <sys/socket.h>

#include <algorithm>

#include "bpf/probe_abi.h"
#include "probes/plans/globs.h"
#include "probes/types/conventions.h"

namespace unspool::probes {
namespace {

constexpr size_t kMaxMemberTexts = 4;
constexpr size_t kMaxMembersVisited = 8192;  // Types that overlap can nest very many.
constexpr uint64_t kMemberTextLimit = 64;
constexpr uint64_t kStringsInArray = 4;  // An array of strings has the room of this many.

Error too_much() {
  return Error(ErrorKind::usage, "an event holds at most {} values and {} bytes",
               static_cast<int>(PLAN_MAX_VALUES), static_cast<int>(PLAN_DATA_SIZE))
      .with_remedy("name fewer fields, or lower --max-string");
}

// Reading one byte more than is shown tells whether a string was cut short.
uint64_t bytes_read(const Value& value, uint64_t limit) {
  const bool is_bounded = value.type->kind == Type::Kind::array && value.type->size != 0;
  return std::min({limit + 1, is_bounded ? value.type->size : UINT64_MAX,
                   value.prefix != 0 ? value.prefix : UINT64_MAX});
}

}  // namespace

bool is_text(const Value& value, Format format) {
  const Type& type = *value.type;
  if (format != Format::by_type && format != Format::text) return false;
  if (value.meaning.kind != Meaning::Kind::none) return false;
  if (type.kind == Type::Kind::array) {
    // Characters in registers are fetched as bytes, and still shown as a string.
    const bool characters = format == Format::text || type.element->kind == Type::Kind::character;
    return characters && (value.place.address() || value.place.pieces.empty());
  }
  if (format == Format::text || value.is_counted) return true;
  if (type.sequence) return type.sequence->is_text;
  return type.pointee && type.pointee()->kind == Type::Kind::character;
}

Fetches::Fetches(const PlanOptions& options, bool feeds_summary)
    : options_(options),
      size_(feeds_summary ? sizeof(abi::summary_entry) : 0),
      values_(feeds_summary ? abi::SUMMARY_VALUES : 0) {}

PlanSteps& Fetches::code_for(const Value& value) {
  has_results_ = has_results_ || value.is_result;
  return code(value.is_result);
}

bool Fetches::is_final_on_return(const Value& value, Format format) const {
  return value.is_result || (options_.rereads_text && is_text(value, format) &&
                             value.type->is_scalar() && !value.is_counted);
}

uint64_t Fetches::reserve(uint64_t size, bool on_return) {
  const uint64_t at = size_;
  size_ += (size + 7) / 8 * 8;
  if (size_ > PLAN_DATA_SIZE) throw too_much();
  if (!on_return) entry_size_ = size_;
  return at;
}

unsigned Fetches::next_index() {
  if (values_ == PLAN_MAX_VALUES) throw too_much();
  return values_++;
}

Storage Fetches::add(const std::string& key, const Value& value, Format format,
                     uint64_t text_limit) {
  const bool text = is_text(value, format);
  const std::string way =
      fmt::format("{}/{}/{}/{}/{}", key, value.type->name, text ? text_limit : 0, value.is_result,
                  static_cast<int>(value.meaning.kind));
  if (const auto known = storages_.find(way); known != storages_.end()) return known->second;
  Storage storage;
  if (text) {
    storage = add_text(value, text_limit);
  } else if (value.type->is_scalar()) {
    storage = add_scalar(value);
  } else if (value.type->kind != Type::Kind::opaque) {
    storage = add_aggregate(value);
    if (format == Format::by_type && storage.shape == Storage::Shape::bytes)
      add_member_texts(value, 0, storage);
  }
  storage.type = value.type;
  return storages_[way] = storage;
}

Storage Fetches::add_scalar(const Value& value) {
  const auto load = value.load();
  if (!load) return {};
  const uint64_t at = reserve(8, value.is_result);
  const unsigned index = next_index();
  code_for(value) += *load + step(PLAN_STORE, {.at = at}) + step(PLAN_KEEP, {.a = index});
  return {.shape = Storage::Shape::bytes, .index = index, .parts = {{0, 8, at}}};
}

Storage Fetches::add_aggregate(const Value& value) {
  const Place shown = value.place.part(0, std::min(value.type->size, kMaxAggregateSize));
  const bool is_empty_record = value.type->kind == Type::Kind::record && value.type->size == 0;
  if (shown.pieces.empty() && !is_empty_record) return {};
  Storage storage{.shape = Storage::Shape::bytes, .index = next_index()};
  for (const Place::Piece& piece : shown.pieces) {
    const uint64_t at = reserve(piece.size, value.is_result);
    storage.parts.push_back({piece.offset, piece.size, at});
    code_for(value) += piece.code + step(piece.in_memory ? PLAN_COPY : PLAN_STORE,
                                         {.a = value.memory, .at = at, .number = piece.size});
  }
  code_for(value) += step(PLAN_KEEP, {.a = storage.index});
  return storage;
}

// Adds code that reads a string to `at`, runs `afterwards`, and ends value `index`. Returns false
// if the string is out of reach.
bool Fetches::read_text(const Value& value, uint64_t at, uint64_t limit, unsigned index,
                        const PlanSteps& afterwards) {
  const bool in_place = value.type->kind == Type::Kind::array;
  const auto address = in_place ? value.place.address() : value.load();
  if (!address || (value.is_counted && !value.length)) return false;
  const PlanSteps finish = step(value.length ? PLAN_COUNTED_TEXT : PLAN_TEXT,
                                {.a = value.memory,
                                 .at = at,
                                 .number = value.length ? limit : bytes_read(value, limit) + 1}) +
                           afterwards + step(PLAN_KEEP, {.a = index});
  if (value.length) code_for(value) += *value.length + step(PLAN_HOLD);
  code_for(value) += *address + finish;

  if (!value.is_result && is_final_on_return(value, Format::text)) {
    const PlanSteps again = carry(*address) + finish;
    code(true) += step(PLAN_SKIP_IF_KEPT, {.a = index, .number = again.size()}) + again;
    reread_values_ |= uint64_t{1} << index;
  }
  return true;
}

Storage Fetches::add_text(Value value, uint64_t limit) {
  if (value.type->sequence) value = value.elements();
  const uint64_t at = reserve(8 + bytes_read(value, limit) + 1, value.is_result);
  const unsigned index = next_index();
  if (!read_text(value, at, limit, index, {})) return {};
  return {.shape = Storage::Shape::text, .index = index, .parts = {{0, limit, at}}};
}

Storage Fetches::add_match(const Value& value, const PlanSteps& matcher) {
  const uint64_t at = reserve(8, value.is_result);
  const unsigned index = next_index();
  if (!read_text(value.type->sequence ? value.elements() : value, PLAN_SCRATCH, kMostBytesMatched,
                 index, matcher + step(PLAN_STORE, {.at = at})))
    return {};
  return {.shape = Storage::Shape::bytes, .index = index, .parts = {{0, 8, at}}};
}

// Adds a step that writes `header` bytes and then up to `limit` bytes of strings.
Storage Fetches::add_texts(const Value& value, plan_operation operation, uint64_t header,
                           uint64_t limit) {
  const auto load = value.load();
  if (!load) return {};
  const uint64_t at = reserve(8 + header + limit + 2, value.is_result);
  const unsigned index = next_index();
  code_for(value) += *load + step(operation, {.a = value.memory, .at = at, .number = limit}) +
                     step(PLAN_KEEP, {.a = index});
  return {.shape = Storage::Shape::text, .index = index, .parts = {{0, header + limit, at}}};
}

// Only the system call's result says how many of the buffers' bytes it moved.
Storage Fetches::add_buffers(const Value& value, uint64_t limit) {
  auto list = value.load();
  auto count = value.length;
  if (list && value.meaning.kind == Meaning::Kind::message) {
    count = *list + step(PLAN_LOAD, {.b = 8, .number = offsetof(msghdr, msg_iovlen)});
    *list += step(PLAN_LOAD, {.b = 8, .number = offsetof(msghdr, msg_iov)});
  }
  const auto result = integer_result(kHostArchitecture).load(8, PLAN_USER_MEMORY);
  if (!list || !count || !result) return {};
  const uint64_t count_at = reserve(16 + limit, true);
  const uint64_t at = count_at + 8;
  const unsigned index = next_index();
  code_for(value) += *count + step(PLAN_STORE, {.at = count_at}) + *result + fail_if_negative() +
                     step(PLAN_HOLD) + *list + step(PLAN_GATHER, {.at = at, .number = limit}) +
                     step(PLAN_KEEP, {.a = index});
  return {.shape = Storage::Shape::text, .index = index, .parts = {{0, limit, at}}};
}

Storage Fetches::add_detail(const Value& value) {
  // These are enough for the header and the other words that go with any detail.
  constexpr uint64_t kOverhead = 128;
  constexpr unsigned kValuesNeeded = 4;
  const uint64_t room = PLAN_DATA_SIZE - std::min<uint64_t>(size_ + kOverhead, PLAN_DATA_SIZE);
  if (room < kMaxAggregateSize || values_ + kValuesNeeded > PLAN_MAX_VALUES) return {};
  const uint64_t limit = std::clamp(options_.text_limit, kDefaultTextLimit, kMaxTextLimit / 4);
  switch (value.meaning.kind) {
    case Meaning::Kind::descriptor:
      return add_texts(value, PLAN_DESCRIPTOR, sizeof(plan_descriptor), limit);
    case Meaning::Kind::strings:
      return add_texts(value, PLAN_TEXTS, 0, std::min(kStringsInArray * limit, room));
    case Meaning::Kind::socket_address: return add_text(value, sizeof(sockaddr_storage));
    case Meaning::Kind::buffers:
    case Meaning::Kind::message:
      return add_buffers(carry(value, false), std::min(options_.text_limit, room));
    case Meaning::Kind::contents: {
      Value contents = value.pointee(0);
      contents.type = value.meaning.contents;
      Storage storage = add_aggregate(contents);
      storage.type = contents.type;
      return storage;
    }
    default: return {};
  }
}

void Fetches::add_amount(const Value& value, unsigned index) {
  const auto load = value.load();
  if (!load) return;
  const uint64_t at = index == abi::SUMMED_VALUE ? offsetof(abi::summary_entry, summed)
                                                 : offsetof(abi::summary_entry, measured);
  if (!value.is_result) entry_size_ = std::max<uint64_t>(entry_size_, sizeof(abi::summary_entry));
  code_for(value) += *load + step(PLAN_STORE, {.at = at}) + step(PLAN_KEEP, {.a = index});
}

// Returns code that gives the address from `recall`, moved along with the goroutine's stack. Go's
// `g` begins with that stack's start and end.
PlanSteps Fetches::following_stack(unsigned goroutine_register, const PlanSteps& recall) {
  const PlanSteps goroutine = step(PLAN_REGISTER, {.a = goroutine_register});
  if (!stack_bounds_at_) {
    stack_bounds_at_ = reserve(16, false);
    code(false) += goroutine + step(PLAN_COPY, {.at = *stack_bounds_at_, .number = 16}) +
                   step(PLAN_KEEP, {.a = next_index()});
  }
  return goroutine + step(PLAN_LOAD, {.b = 8, .number = 8}) + step(PLAN_HOLD) + recall +
         step(PLAN_FOLLOW_STACK, {.at = *stack_bounds_at_});
}

PlanSteps Fetches::carry(const PlanSteps& code_on_entry) {
  PlanSteps& recall = carried_[std::string(bytes_of(code_on_entry))];
  if (!recall.empty()) return recall;
  const uint64_t at = reserve(8, false);
  const unsigned index = next_index();
  const PlanSteps store = step(PLAN_STORE, {.at = at}) + step(PLAN_KEEP, {.a = index});
  code(false) += code_on_entry + store;
  recall = step(PLAN_RECALL, {.a = index, .at = at});
  if (options_.goroutine_register)
    code(true) += following_stack(*options_.goroutine_register, recall) + store;
  return recall;
}

Value Fetches::carry(Value value, bool by_address) {
  if (value.is_result) return value;
  if (const auto load = by_address ? std::nullopt : value.load()) {
    value.place = Place::computed(*load);
    value.first_bit = 0;
  }
  for (Place::Piece& piece : value.place.pieces) piece.code = carry(piece.code);
  if (value.length) value.length = carry(*value.length);
  value.is_result = true;
  return value;
}

void Fetches::add_member_texts(const Value& value, uint64_t offset, Storage& whole) {
  if (++members_visited_ > kMaxMembersVisited) return;
  for (const Type::Variant& variant : value.type->variants)
    add_member_texts(value.variant(variant), offset, whole);
  // Members that share their bytes belong to a union, and we can't tell which of them is in use.
  const auto& members = value.type->members;
  if (members.size() > 1 && members[0].bit_offset == members.back().bit_offset) return;
  for (const Type::Member& member : members) {
    const uint64_t member_offset = offset + (member.bit_offset / 8);
    const bool has_room = size_ < PLAN_DATA_SIZE / 2 && values_ < PLAN_MAX_VALUES / 4;
    if (whole.texts.size() == kMaxMemberTexts || member_offset >= kMaxAggregateSize || !has_room)
      return;
    const Value inner = value.member(member);
    if (member.type->kind == Type::Kind::array || !is_text(inner, Format::by_type)) {
      add_member_texts(inner, member_offset, whole);
      continue;
    }
    Storage text = add_text(inner, std::min(kMemberTextLimit, options_.text_limit));
    text.type = member.type;
    text.member_offset = member_offset;
    whole.texts.push_back(std::move(text));
  }
}

}  // namespace unspool::probes
