#include "runtimes/otel/thread_record.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "bpf/runtimes/otel.h"
#include "profile/label_keys.h"

namespace unspool::runtimes::otel {
namespace {

void add_id(std::string_view key, ByteSpan id, profile::Labels& labels) {
  if (std::ranges::count(id, 0) == std::ssize(id)) return;
  labels.emplace_back(key, fmt::format("{:02x}", fmt::join(id, "")));
}

}  // namespace

void read_thread_record(ByteSpan bytes, absl::FunctionRef<std::string_view(size_t)> key_at,
                        profile::Labels& labels) {
  ByteReader reader(bytes);
  const auto record = reader.read<abi::otel_thread_record>();
  while (reader.ok() && !reader.at_end()) {
    const auto [index, size] = reader.read<std::array<uint8_t, 2>>();
    const std::string_view value = as_text(reader.take(size));
    const std::string_view key = reader.ok() ? key_at(index) : "";
    if (!key.empty()) labels.emplace_back(key, value);
  }
  add_id(profile::key::kTrace, record.trace_id, labels);
  add_id(profile::key::kSpan, record.span_id, labels);
}

}  // namespace unspool::runtimes::otel
