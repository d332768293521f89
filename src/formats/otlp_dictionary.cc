#include "formats/otlp_dictionary.h"

#include <vector>

#include "base/text.h"

namespace unspool::formats::otlp {
namespace {

using namespace profile;
using protozero::pbf_writer;

// Zero is left out, so that an entry with nothing set is the empty one at index zero.
void add_number(pbf_writer& message, protozero::pbf_tag_type field, uint64_t value) {
  if (value != 0) message.add_uint64(field, value);
}

// Some receivers refuse a type that they don't know, so all else is "native".
std::string_view frame_type(const Profile& profile, const Location& location) {
  if (location.kind == FrameKind::kernel) return "kernel";
  if (location.kind == FrameKind::native || location.lines.empty()) return "native";
  const std::string& file = profile.functions[location.lines.back().function].file;
  if (file.ends_with(".py") || file.starts_with("<frozen ")) return "cpython";
  if (file.ends_with("js") || file.ends_with(".ts") || file.starts_with("node:")) return "v8js";
  return file.ends_with(".java") ? "jvm" : "native";
}

}  // namespace

void add_value(pbf_writer& message, protozero::pbf_tag_type field, const Value& value) {
  enum : uint8_t { kString = 1, kInteger = 3 };
  pbf_writer any(message, field);
  if (const auto* const text = std::get_if<std::string_view>(&value)) {
    any.add_string(kString, printable(*text));
  } else {
    any.add_int64(kInteger, std::get<int64_t>(value));
  }
}

Dictionary::Dictionary(const Profile& profile, std::span<const std::string> file_hashes)
    : profile_(profile), file_hashes_(file_hashes) {
  for (int table = kMappings; table <= kStacks; ++table) intern(static_cast<Table>(table), "");
}

int32_t Dictionary::intern(Table table, const std::string& entry) {
  const auto [known, added] = indices_[table].try_emplace(entry);
  if (!added) return known->second;
  // Parca reads the function before the one that an index names. Each function is therefore there
  // twice and is named by its second index, which is right by either reading.
  const int copies = table == kFunctions && !entry.empty() ? 2 : 1;
  for (int copy = 0; copy < copies; ++copy) pbf_writer(encoded_).add_bytes(table, entry);
  sizes_[table] += copies;
  return known->second = sizes_[table] - 1;
}

int32_t Dictionary::string(std::string_view text) { return intern(kStrings, printable(text)); }

int32_t Dictionary::attribute(std::string_view key, const Value& value) {
  enum : uint8_t { kKey = 1, kValue };
  std::string entry;
  pbf_writer message(entry);
  add_number(message, kKey, string(key));
  add_value(message, kValue, value);
  return intern(kAttributes, entry);
}

int32_t Dictionary::link(std::string_view trace, std::string_view span) {
  enum : uint8_t { kTrace = 1, kSpan };
  std::string entry;
  pbf_writer message(entry);
  message.add_bytes(kTrace, trace.data(), trace.size());
  message.add_bytes(kSpan, span.data(), span.size());
  return intern(kLinks, entry);
}

int32_t Dictionary::mapping(ObjectId id) {
  enum : uint8_t { kStart = 1, kLimit, kOffset, kPath, kAttributeIndices };
  const auto [known, added] = mappings_.try_emplace(id);
  if (!added) return known->second;
  const Object& object = profile_.objects[id];
  std::string entry;
  pbf_writer message(entry);
  add_number(message, kStart, object.start);
  add_number(message, kLimit, object.limit);
  add_number(message, kOffset, object.file_offset);
  add_number(message, kPath, string(object.path));
  std::vector<int32_t> attributes;
  if (!object.build_id.empty()) {
    attributes.push_back(attribute("process.executable.build_id.gnu", object.build_id));
  }
  if (id < file_hashes_.size()) {
    attributes.push_back(attribute("process.executable.build_id.htlhash", file_hashes_[id]));
  }
  message.add_packed_int32(kAttributeIndices, attributes.begin(), attributes.end());
  return known->second = intern(kMappings, entry);
}

int32_t Dictionary::function(const Function& function) {
  enum : uint8_t { kName = 1, kSystemName, kFile, kStartLine };
  std::string entry;
  pbf_writer message(entry);
  add_number(message, kName, string(function.name.empty() ? "[unknown]" : function.name));
  add_number(message, kSystemName, string(function.system_name));
  add_number(message, kFile, string(function.file));
  add_number(message, kStartLine, function.start_line);
  return intern(kFunctions, entry);
}

int32_t Dictionary::location(LocationId id) {
  enum : uint8_t { kMapping = 1, kAddress, kLine, kAttribute };
  enum : uint8_t { kFunction = 1, kLineNumber, kColumn };
  const auto [known, added] = locations_.try_emplace(id);
  if (!added) return known->second;
  const Location& location = profile_.locations[id];
  std::string entry;
  pbf_writer message(entry);
  if (location.object != kNoObject) {
    add_number(message, kMapping, mapping(location.object));
  }
  add_number(message, kAddress, location.address);
  for (const Line& line : location.lines) {
    pbf_writer fields(message, kLine);
    add_number(fields, kFunction, function(profile_.functions[line.function]));
    add_number(fields, kLineNumber, line.line);
    add_number(fields, kColumn, line.column);
  }
  add_number(message, kAttribute, attribute("profile.frame.type", frame_type(profile_, location)));
  return known->second = intern(kLocations, entry);
}

int32_t Dictionary::stack(StackId id) {
  constexpr uint8_t kLocationIndices = 1;
  const auto [known, added] = stacks_.try_emplace(id);
  if (!added) return known->second;
  std::vector<int32_t> indices;
  for (const LocationId at : profile_.stacks[id]) indices.push_back(location(at));
  std::string entry;
  pbf_writer(entry).add_packed_int32(kLocationIndices, indices.begin(), indices.end());
  return known->second = intern(kStacks, entry);
}

}  // namespace unspool::formats::otlp
