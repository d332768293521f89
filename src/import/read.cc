#include "import/read.h"

#include <fcntl.h>

#include <array>
#include <filesystem>

#include "base/error.h"
#include "base/file.h"
#include "formats/read.h"
#include "import/perf_data.h"
#include "import/perf_file.h"

namespace unspool::import {
namespace {

constexpr size_t kMagicSize = 8;

// Gives none if it is anything else.
UniqueFd open_if_perf_data(const std::string& path) {
  std::error_code ignored;
  if (!std::filesystem::is_regular_file(path, ignored)) return {};
  UniqueFd file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  std::array<uint8_t, kMagicSize> start{};
  if (!read_exactly(file.get(), 0, start) || !is_perf_data(as_text(start))) file.reset();
  return file;
}

// perf puts what is needed first at the end of its file, so it can't be read as it comes.
UniqueFd copy_to_file(const formats::Source& source) {
  UniqueFd file = make_temporary_file();
  for (std::string_view piece; !(piece = source()).empty();) {
    write_all(file.get(), piece, "a temporary file");
  }
  return file;
}

profile::Profile read_file(const std::string& path, symbols::Symbolizer& symbolizer, Log& log) {
  if (const UniqueFd file = open_if_perf_data(path)) {
    return read_perf_data(file.get(), symbolizer, log);
  }
  formats::Source source = formats::open_source(path, formats::kMostFileBytes);
  // Only folded text is empty when there were no samples.
  if (formats::peek(source, 1).empty() && !path.ends_with(".folded")) {
    throw Error(ErrorKind::bad_input, "the file is empty");
  }
  source = formats::unpacked(std::move(source));
  if (!is_perf_data(formats::peek(source, kMagicSize))) {
    return formats::parse_unpacked(std::move(source), log);
  }
  return read_perf_data(copy_to_file(source).get(), symbolizer, log);
}

}  // namespace

profile::Profile read_profile(const std::string& path, symbols::Symbolizer& symbolizer, Log& log) {
  try {
    return read_file(path == "-" ? "/dev/stdin" : path, symbolizer, log);
  } catch (const Error& error) {
    throw error.within(path == "-" ? "standard input" : path);
  }
}

bool is_perf_data_file(const std::string& path) { return bool{open_if_perf_data(path)}; }

}  // namespace unspool::import
