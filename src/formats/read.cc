#include "formats/read.h"

#include <algorithm>

#include "base/error.h"
#include "formats/gzip.h"

namespace unspool::formats {
namespace {

using namespace profile;

// Text may have an odd control character in a name; pprof starts with little else.
bool is_text(std::string_view bytes) {
  const std::string_view start = bytes.substr(0, 16);
  if (start.starts_with("\xff\xfe") || start.starts_with("\xfe\xff")) return true;
  const auto is_control = [](unsigned char c) { return c < ' ' && (c < '\t' || c > '\r'); };
  if (std::ranges::none_of(start, is_control)) return true;
  const std::string_view line = bytes.substr(0, bytes.find_first_of("\r\n"));
  const size_t gap = line.find_last_not_of("0123456789");
  return std::ranges::count_if(start, is_control) < 4 && gap != line.npos &&
         gap + 1 < line.size() && line[gap] == ' ';
}

void refuse_other_formats(std::string_view bytes) {
  for (const std::string_view start : {"{\"", "{\n", "{\r", "<?xml", "<!doctype", "<!DOCTYPE"}) {
    if (!bytes.starts_with(start)) continue;
    throw Error(ErrorKind::bad_input, "this is {}, not a profile that can be read",
                start[0] == '{' ? "JSON" : "a page or picture")
        .with_remedy("give the .pb.gz or .folded file that it was made from");
  }
}

}  // namespace

Source unpacked(Source source) {
  return is_gzip(peek(source, 2)) ? gunzip(std::move(source), kMostFileBytes) : std::move(source);
}

// pprof refers to all parts of itself, so only text can be read as it comes.
Profile parse_unpacked(Source source, Log& log) {
  const std::string start = peek(source, 256 * kKiB);
  refuse_other_formats(start);
  if (!is_text(start)) return parse_pprof(read_all(source), log);
  return is_perf_script(start) ? parse_perf_script(std::move(source), log)
                               : parse_folded(std::move(source), log);
}

Profile parse_profile(std::string_view bytes, Log& log) {
  return parse_unpacked(unpacked(from_memory(bytes)), log);
}

StackId StackBudget::intern(Profile& profile, std::span<const LocationId> stack) {
  const size_t known = profile.stacks.size();
  const StackId id = profile.stacks.intern(stack);
  if (id < known) return id;
  size_t depth = 0;
  for (const LocationId at : stack)
    depth += std::max<size_t>(1, profile.locations[at].lines.size());
  if (depth > kMostFramesInStack) {
    throw Error(ErrorKind::bad_input, "the stack is deeper than the limit of {} frames",
                format_count(kMostFramesInStack));
  }
  frames_ += depth;
  if (frames_ > kMostFramesInAllStacks) {
    throw Error(ErrorKind::bad_input, "the stacks hold over the limit of {} frames",
                format_count(kMostFramesInAllStacks));
  }
  return id;
}

}  // namespace unspool::formats
