#pragma once

#include <cstdint>

namespace unspool::formats::track_events {

// Field numbers and values, by message, from Perfetto's protos.
struct Packet {
  enum : uint8_t { kTrackEvent = 11, kTrackDescriptor = 60 };
};
struct Track {
  enum : uint8_t { kId = 1, kName = 2, kProcess = 3, kThread = 4, kParent = 5 };
  enum : uint8_t { kPid = 1, kTid = 2, kThreadName = 5, kProcessName = 6 };
};
struct TrackEvent {
  enum : uint8_t { kAnnotation = 4, kType = 9, kTrack = 11, kName = 23 };
  enum : uint8_t { kFlows = 47, kEndingFlows = 48 };
  enum : uint8_t { kBegin = 1, kEnd = 2, kInstant = 3 };
};
struct Annotation {
  enum : uint8_t { kText = 6, kName = 10 };
};

}  // namespace unspool::formats::track_events
