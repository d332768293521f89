#include "symbols/names_builder.h"

#include <iterator>

#include "base/file.h"
#include "symbols/demangle.h"

namespace unspool::symbols {

void NamesBuilder::set(size_t index, std::span<const SourceFrame> frames,
                       std::optional<uint64_t> start) {
  NamedAddress& place = names_.addresses[index];
  place.start = start;
  place.frames = intern(frames);
}

void NamesBuilder::add_reading(size_t index, std::span<const SourceFrame> frames,
                               bool is_described) {
  names_.addresses[index].readings.push_back({intern(frames), is_described});
}

std::vector<FunctionLine> NamesBuilder::intern(std::span<const SourceFrame> frames) {
  std::vector<FunctionLine> interned;
  interned.reserve(frames.size());
  for (const SourceFrame& frame : frames)
    interned.push_back({intern(frame), frame.line, frame.column, frame.discriminator});
  return interned;
}

Names NamesBuilder::finish() && {
  ids_ = {};
  names_.functions.assign(std::make_move_iterator(functions_.begin()),
                          std::make_move_iterator(functions_.end()));
  return std::move(names_);
}

uint32_t NamesBuilder::intern(const SourceFrame& frame) {
  // Units may spell the folder of one file in different ways.
  const std::string_view home =
      base_name(frame.home_file) == base_name(frame.file) ? "" : frame.home_file;
  const auto found = ids_.find(Key(frame.name, frame.file, frame.start_line, home));
  if (found != ids_.end()) return found->second;

  const auto id = static_cast<uint32_t>(functions_.size());
  Function& function = functions_.emplace_back();
  function.name = !frame.shown_as.empty() ? std::string(frame.shown_as)
                  : frame.is_readable     ? std::string(frame.name)
                                          : display_name(frame.name);
  const bool is_changed = function.name != frame.name;
  if (is_changed) function.system_name = frame.name;
  function.file = frame.file;
  function.start_line = frame.start_line;
  function.home_file = home;
  const std::string& key = is_changed ? function.system_name : function.name;
  ids_.emplace(Key(key, function.file, frame.start_line, function.home_file), id);
  return id;
}

}  // namespace unspool::symbols
