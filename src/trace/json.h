#pragma once

#include <string>
#include <string_view>
#include <utility>

#include "naming/stack_names.h"
#include "probes/plans/value_text.h"

// The parts of JSON that events and summaries share.
namespace unspool::trace {

// Puts commas between the items of an array or an object.
class JsonList {
 public:
  explicit JsonList(std::string& out) : out_(out) {}

  std::string& next() { return out_ += std::exchange(separator_, ","); }

 private:
  std::string& out_;
  std::string_view separator_;
};

// What there is to say of some fields, besides their raw values.
struct FieldNotes {
  std::string decoded;    // The members of an object.
  std::string truncated;  // The items of an array.

  // Appends those that are not empty, as members of an object that has others already.
  void append_to(std::string& out) const;
};

void append_string(std::string& out, std::string_view text);
void append_field(JsonList& members, const probes::Column& column, const probes::Fetched& fetched,
                  FieldNotes& notes);
// Appends an array of names, or null for null.
void append_frames(std::string& out, const naming::NamedStack& stack);

}  // namespace unspool::trace
