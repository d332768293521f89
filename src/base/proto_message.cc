#include "base/proto_message.h"

#include <protozero/pbf_reader.hpp>

#include <algorithm>

namespace unspool {

ProtoMessage::ProtoMessage(std::string_view bytes) {
  using protozero::pbf_wire_type;
  try {
    for (protozero::pbf_reader reader(bytes.data(), bytes.size()); reader.next();) {
      if (reader.wire_type() == pbf_wire_type::varint) {
        fields_.push_back({reader.tag(), reader.get_uint64()});
      } else if (reader.wire_type() == pbf_wire_type::length_delimited) {
        const uint32_t tag = reader.tag();
        const auto view = reader.get_view();
        fields_.push_back({tag, 0, {view.data(), view.size()}});
      } else {
        reader.skip();
      }
    }
  } catch (const protozero::exception&) {  // NOLINT(bugprone-empty-catch): keeps what came before.
  }
}

ProtoMessage::Field ProtoMessage::last(uint32_t tag) const {
  const auto found = std::ranges::find(fields_.rbegin(), fields_.rend(), tag, &Field::tag);
  return found == fields_.rend() ? Field() : *found;
}

uint64_t ProtoMessage::number(uint32_t tag) const { return last(tag).number; }

std::string_view ProtoMessage::text(uint32_t tag) const { return last(tag).text; }

std::vector<ProtoMessage> ProtoMessage::messages(uint32_t tag) const {
  std::vector<ProtoMessage> all;
  for (const Field& field : fields_) {
    if (field.tag == tag) all.emplace_back(field.text);
  }
  return all;
}

}  // namespace unspool
