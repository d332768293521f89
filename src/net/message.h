#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace unspool::net {

// A small protobuf message from outside, which views the bytes that it was given. A field that is
// missing, of another type or past some damage reads as empty.
class Message {
 public:
  explicit Message(std::string_view bytes);

  uint64_t number(uint32_t tag) const;
  std::string_view text(uint32_t tag) const;
  Message message(uint32_t tag) const { return Message(text(tag)); }
  std::vector<Message> messages(uint32_t tag) const;

 private:
  struct Field {
    uint32_t tag = 0;
    uint64_t number = 0;
    std::string_view text;
  };

  Field last(uint32_t tag) const;

  std::vector<Field> fields_;
};

}  // namespace unspool::net
