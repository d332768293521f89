#include "probes/plans/fetches.h"

#include <algorithm>

namespace unspool::probes {
namespace {

constexpr size_t kMaxMemberTexts = 4;
constexpr uint64_t kMemberTextLimit = 64;

Error too_much() {
  return Error(ErrorKind::usage, "an event holds at most {} values and {} bytes",
               static_cast<int>(PLAN_MAX_VALUES), static_cast<int>(PLAN_DATA_SIZE))
      .with_remedy("name fewer fields, or lower --max-string");
}

}  // namespace

bool is_text(const Value& value, Format format) {
  const Type& type = *value.type;
  if (format != Format::by_type && format != Format::text) return false;
  if (type.kind == Type::Kind::array) {
    // Characters in registers are fetched as bytes, and still shown as a string.
    const bool characters = format == Format::text || type.element->kind == Type::Kind::character;
    return characters && (value.place.address() || value.place.pieces.empty());
  }
  if (format == Format::text || value.is_counted) return true;
  if (type.sequence) return type.sequence->is_text;
  return type.pointee && type.pointee()->kind == Type::Kind::character;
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
  const std::string way = fmt::format("{}/{}/{}", key, value.type->name, text ? text_limit : 0);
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
  code(value.is_result) += *load + step(PLAN_STORE, {.at = at}) + step(PLAN_KEEP, {.a = index});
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
    code(value.is_result) += piece.code + step(piece.in_memory ? PLAN_COPY : PLAN_STORE,
                                               {.a = value.memory, .at = at, .number = piece.size});
  }
  code(value.is_result) += step(PLAN_KEEP, {.a = storage.index});
  return storage;
}

Storage Fetches::add_text(Value value, uint64_t limit) {
  if (value.type->sequence) value = value.elements();
  const bool in_place = value.type->kind == Type::Kind::array;
  const auto address = in_place ? value.place.address() : value.load();
  if (!address || (value.is_counted && !value.length)) return {};

  // Reading one byte more than is shown tells whether the string was cut short.
  uint64_t read = limit + 1;
  if (in_place && value.type->size != 0) read = std::min(read, value.type->size);
  const uint64_t at = reserve(8 + read + 1, value.is_result);
  const unsigned index = next_index();
  const PlanSteps finish =
      step(value.length ? PLAN_COUNTED_TEXT : PLAN_TEXT,
           {.a = value.memory, .at = at, .number = value.length ? limit : read + 1}) +
      step(PLAN_KEEP, {.a = index});
  if (value.length) code(value.is_result) += *value.length + step(PLAN_HOLD);
  code(value.is_result) += *address + finish;

  if (!value.is_result && is_final_on_return(value, Format::text)) {
    const Storage pointer = add_scalar(value);
    const PlanSteps again =
        step(PLAN_RECALL, {.a = pointer.index, .at = pointer.parts.at(0).at}) + finish;
    code(true) += step(PLAN_SKIP_IF_KEPT, {.a = index, .number = again.size()}) + again;
  }
  return {.shape = Storage::Shape::text, .index = index, .parts = {{0, limit, at}}};
}

void Fetches::add_member_texts(const Value& value, uint64_t offset, Storage& whole) {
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
