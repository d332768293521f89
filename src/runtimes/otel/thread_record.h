#pragma once

#include <absl/functional/function_ref.h>

#include <string_view>

#include "base/byte_reader.h"
#include "unspool/profile.h"

namespace unspool::runtimes::otel {

// Adds the ids and the attributes of an abi::otel_thread_record to `labels`. `key_at` gives the key
// of an attribute's index; one that has none is left out.
void read_thread_record(ByteSpan bytes, absl::FunctionRef<std::string_view(size_t)> key_at,
                        profile::Labels& labels);

}  // namespace unspool::runtimes::otel
