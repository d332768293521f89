#pragma once

#include <cstdint>
#include <protozero/pbf_writer.hpp>
#include <span>
#include <string>
#include <utility>

#include "formats/byte_sink.h"
#include "unspool/profile.h"

namespace unspool::formats {

// A Perfetto trace of one sequence of packets, whatever they hold. Times are on the trace's own
// clock.
class PerfettoTrace {
 public:
  explicit PerfettoTrace(ByteSink sink) : sink_(std::move(sink)) {}

  // `fill(protozero::pbf_writer&)` adds the fields of a TracePacket beside its time and sequence.
  template <class Fill>
  void packet(uint64_t time_ns, const Fill& fill) {
    buffer_.clear();
    {
      protozero::pbf_writer trace(buffer_);
      protozero::pbf_writer fields(trace, kPacketField);
      start_packet(fields, time_ns);
      fill(fields);
    }
    sink_(buffer_);
  }

  // Names threads and their processes; of two entries for one thread, the later wins.
  void describe(uint64_t time_ns, std::span<const profile::Thread> threads);

 private:
  static constexpr protozero::pbf_tag_type kPacketField = 1;

  void start_packet(protozero::pbf_writer& fields, uint64_t time_ns);

  ByteSink sink_;
  std::string buffer_;
  bool started_ = false;
};

// Perfetto's samples have no weight, so a heavy one is repeated, once for each period.
void write_perfetto(const profile::Profile& profile, profile::EventId shown, const ByteSink& sink);

}  // namespace unspool::formats
