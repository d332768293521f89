#pragma once

// The field numbers of profile.proto, and the labels that Unspool puts on samples.

#include <protozero/types.hpp>

#include <string_view>

namespace unspool::formats::pprof {

enum class ProfileField : protozero::pbf_tag_type {
  sample_type = 1,
  sample = 2,
  mapping = 3,
  location = 4,
  function = 5,
  string_table = 6,
  time_nanos = 9,
  duration_nanos = 10,
  period_type = 11,
  period = 12,
  comment = 13,
  default_sample_type = 14,
};
enum class ValueTypeField : protozero::pbf_tag_type { type = 1, unit = 2, last = 2 };
enum class SampleField : protozero::pbf_tag_type { location_id = 1, value = 2, label = 3 };
enum class LabelField : protozero::pbf_tag_type {
  key = 1,
  str = 2,
  num = 3,
  num_unit = 4,
  last = 4
};
enum class MappingField : protozero::pbf_tag_type {
  id = 1,
  memory_start = 2,
  memory_limit = 3,
  file_offset = 4,
  filename = 5,
  build_id = 6,
  has_functions = 7,
  has_filenames = 8,
  has_line_numbers = 9,
  has_inline_frames = 10,
  last = 10,
};
enum class LocationField : protozero::pbf_tag_type {
  id = 1,
  mapping_id = 2,
  address = 3,
  line = 4
};
enum class LineField : protozero::pbf_tag_type { function_id = 1, line = 2, column = 3, last = 3 };
enum class FunctionField : protozero::pbf_tag_type {
  id = 1,
  name = 2,
  system_name = 3,
  filename = 4,
  start_line = 5,
  last = 5,
};

constexpr std::string_view kProcessLabel = "process";
constexpr std::string_view kThreadLabel = "thread";
constexpr std::string_view kPidLabel = "pid";
constexpr std::string_view kTidLabel = "tid";
constexpr std::string_view kCpuLabel = "cpu";
constexpr std::string_view kTimeLabel = "time";
constexpr std::string_view kDurationLabel = "duration";
// The thread of a sample's cause has the labels of any thread, with this before each key.
constexpr std::string_view kCauseLabelPrefix = "unspool.cause.";

}  // namespace unspool::formats::pprof
