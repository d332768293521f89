#pragma once

#include <algorithm>
#include <string>

#include "base/error.h"
#include "elf/file.h"
#include "net/http_client.h"

namespace unspool::store {

// The bytes of `file`, a piece at a time. It throws if the file has shrunk.
inline net::BodyStream pieces_of(const elf::File& file) {
  return [&file, offset = uint64_t{0}]() mutable {
    std::string piece(std::min(256 * kKiB, file.size() - offset), '\0');
    if (!read_exactly(file.fd(), offset,
                      {reinterpret_cast<uint8_t*>(piece.data()), piece.size()})) {
      throw Error(ErrorKind::bad_input, "{} has shrunk", file.path());
    }
    offset += piece.size();
    return piece;
  };
}

}  // namespace unspool::store
