#include "formats/source.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <memory>
#include <utility>

#include "base/error.h"
#include "base/unique_fd.h"
#include "base/units.h"

namespace unspool::formats {

constexpr size_t kPieceBytes = 256 * kKiB;

Source from_memory(std::string_view bytes) {
  return [bytes]() mutable {
    const std::string_view piece = bytes.substr(0, kPieceBytes);
    bytes.remove_prefix(piece.size());
    return piece;
  };
}

Source open_source(const std::string& path, uint64_t limit) {
  const auto check_size = [limit](uint64_t size) {
    if (size <= limit) return;
    throw Error(ErrorKind::bad_input, "it is larger than the limit of {}", format_size(limit));
  };
  const auto file = std::make_shared<UniqueFd>(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  struct stat status{};
  if (!*file || fstat(file->get(), &status) != 0) throw Error::from_errno("can't open it");
  check_size(status.st_size);
  return [=, buffer = std::string(kPieceBytes, '\0'), size = uint64_t{0}]() mutable {
    const ssize_t got = TEMP_FAILURE_RETRY(read(file->get(), buffer.data(), buffer.size()));
    if (got < 0) throw Error::from_errno("can't read it");
    check_size(size += got);
    return std::string_view(buffer).substr(0, got);
  };
}

std::string peek(Source& source, size_t size) {
  std::string start;
  bool has_ended = false;
  while (start.size() < size && !has_ended) {
    const std::string_view piece = source();
    start += piece;
    has_ended = piece.empty();
  }
  source = [start, has_ended, rest = std::move(source), is_first = true]() mutable {
    if (std::exchange(is_first, false)) return std::string_view(start);
    return has_ended ? std::string_view() : rest();
  };
  return start;
}

std::string read_all(const Source& source) {
  std::string all;
  for (std::string_view piece; !(piece = source()).empty();) all += piece;
  return all;
}

}  // namespace unspool::formats
