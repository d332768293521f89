#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace unspool {

// A small protobuf message from outside, which views the bytes that it was given. A field that is
// missing, of another type or past some damage reads as empty.
class ProtoMessage {
 public:
  explicit ProtoMessage(std::string_view bytes);

  uint64_t number(uint32_t tag) const;
  std::string_view text(uint32_t tag) const;
  ProtoMessage message(uint32_t tag) const { return ProtoMessage(text(tag)); }
  std::vector<ProtoMessage> messages(uint32_t tag) const;

 private:
  struct Field {
    uint32_t tag = 0;
    uint64_t number = 0;
    std::string_view text;
  };

  Field last(uint32_t tag) const;

  std::vector<Field> fields_;
};

}  // namespace unspool
