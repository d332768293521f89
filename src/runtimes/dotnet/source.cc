#include "runtimes/dotnet/source.h"

#include <unistd.h>

#include <algorithm>
#include <memory>

namespace unspool::runtimes::dotnet {

Source source_in(Bytes bytes) {
  return [bytes = std::move(bytes)](uint64_t offset, size_t size) {
    const ByteSpan rest = ByteSpan(bytes).subspan(std::min(offset, bytes.size()));
    const ByteSpan part = rest.first(std::min(size, rest.size()));
    return Bytes(part.begin(), part.end());
  };
}

Source source_in(UniqueFd file) {
  return [file = std::make_shared<UniqueFd>(std::move(file))](uint64_t offset, size_t size) {
    Bytes bytes(size);
    const ssize_t count = pread(file->get(), bytes.data(), size, static_cast<off_t>(offset));
    bytes.resize(static_cast<size_t>(std::max<ssize_t>(count, 0)));
    return bytes;
  };
}

}  // namespace unspool::runtimes::dotnet
