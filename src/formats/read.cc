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
  if (bytes.starts_with("PERFILE2")) {
    throw Error(ErrorKind::bad_input, "this is perf's own format, not pprof or folded text")
        .with_remedy("fold it first: perf script | stackcollapse-perf.pl");
  }
  for (const std::string_view start : {"{\"", "{\n", "{\r", "<?xml", "<!doctype", "<!DOCTYPE"}) {
    if (!bytes.starts_with(start)) continue;
    throw Error(ErrorKind::bad_input, "this is {}, not pprof or folded text",
                start[0] == '{' ? "JSON" : "a page or picture")
        .with_remedy("give the .pb.gz or .folded file that it was made from");
  }
}

// pprof refers to all parts of itself, so only folded text can be read as it comes.
Profile read_any(Source source, Log& log) {
  if (is_gzip(peek(source, 2))) source = gunzip(std::move(source), kMostFileBytes);
  const std::string start = peek(source, 64 * kKiB);
  refuse_other_formats(start);
  return is_text(start) ? parse_folded(std::move(source), log) : parse_pprof(read_all(source), log);
}

}  // namespace

Profile parse_profile(std::string_view bytes, Log& log) {
  return read_any(from_memory(bytes), log);
}

Profile read_profile(const std::string& path, Log& log) {
  try {
    Source source = open_source(path == "-" ? "/dev/stdin" : path, kMostFileBytes);
    // Only folded text is empty when there were no samples.
    if (peek(source, 1).empty() && !path.ends_with(".folded")) {
      throw Error(ErrorKind::bad_input, "the file is empty");
    }
    return read_any(std::move(source), log);
  } catch (const Error& error) {
    throw error.within(path == "-" ? "standard input" : path);
  }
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
