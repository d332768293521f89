#include <protozero/pbf_builder.hpp>

#include <algorithm>
#include <map>

#include "base/units.h"
#include "formats/gzip.h"
#include "formats/pprof.h"
#include "formats/pprof_labels.h"
#include "formats/pprof_notes.h"
#include "formats/pprof_schema.h"
#include "formats/string_table.h"
#include "profile/markers.h"
#include "profile/memory_types.h"
#include "profile/stack_order.h"

namespace unspool::formats {
namespace {

using namespace profile;
using namespace pprof;
template <class Field>
using Message = protozero::pbf_builder<Field>;

// Zero is the default of every number, so it need not be written.
template <class Field>
void add_number(Message<Field>& message, Field field, uint64_t value) {
  if (value != 0) message.add_uint64(field, value);
}

// By pprof's custom such an event takes two columns: the count, then the time that it stands for.
bool has_time_column(const Event& event) {
  return event.unit == Unit::samples && event.period_ns != 0;
}

enum class Period : uint8_t { if_sampled, always };

class PprofWriter {
 public:
  PprofWriter(const Profile& profile, const ByteSink& sink) : profile_(profile), gzip_(sink) {}

  void write(EventId shown, Period period) {
    write_header(shown, period);
    write_samples();
    write_locations();
    write_functions();
    write_notes();
    for (const std::string& text : strings_.strings()) {
      out_.add_string(ProfileField::string_table, text);
    }
    gzip_.write(buffer_);
    gzip_.finish();
  }

 private:
  void write_value_type(ProfileField field, std::string_view type, std::string_view unit) {
    Message<ValueTypeField> message(out_, field);
    message.add_uint64(ValueTypeField::type, strings_.index(type));
    message.add_uint64(ValueTypeField::unit, strings_.index(unit));
  }

  void write_header(EventId shown, Period period) {
    bool has_period = false;
    for (const Event& event : profile_.events) {
      first_columns_.push_back(columns_);
      columns_ += has_time_column(event) ? 2 : 1;
      std::string_view unit = "count";
      if (has_time_column(event)) {
        write_value_type(ProfileField::sample_type,
                         has_period ? event.name + "-samples" : "samples", unit);
      }
      if (has_time_column(event) || event.unit == Unit::nanoseconds) unit = "nanoseconds";
      if (event.unit == Unit::bytes) unit = "bytes";
      write_value_type(ProfileField::sample_type, event.name, unit);
      const bool gives_period = has_time_column(event) || period == Period::always;
      if (gives_period && !std::exchange(has_period, true)) {
        const bool is_memory = is_memory_type(event.name);
        write_value_type(ProfileField::period_type, is_memory ? kMemoryPeriodType : event.name,
                         is_memory ? "bytes" : unit);
        add_number(out_, ProfileField::period, has_time_column(event) ? event.period_ns : 1);
      }
    }
    add_number(out_, ProfileField::default_sample_type,
               strings_.index(profile_.events[shown].name));
    add_number(out_, ProfileField::time_nanos, profile_.start_epoch_ns);
    add_number(out_, ProfileField::duration_nanos, profile_.duration_ns);
  }

  // Each sample repeats its stack, which costs next to nothing if gzip has just seen the like.
  std::vector<const Sample*> samples_by_stack() const {
    const std::vector<uint32_t> ranks = ranks_from_root(profile_.stacks);
    std::vector<const Sample*> samples;
    samples.reserve(profile_.samples.size());
    for (const Sample& sample : profile_.samples) samples.push_back(&sample);
    std::ranges::sort(samples, {}, [&](const Sample* sample) {
      return std::tuple(ranks[sample->stack], sample->thread, sample->cpu, sample);
    });
    return samples;
  }

  void write_samples() {
    const LabelWriter labels(profile_, strings_, notes_);
    std::string encoded;
    std::vector<uint64_t> numbers;
    for (const Sample* sample : samples_by_stack()) {
      encoded.clear();
      Message<SampleField> message(encoded);
      numbers.clear();
      for (const LocationId id : profile_.stacks[sample->stack]) numbers.push_back(id + 1);
      message.add_packed_uint64(SampleField::location_id, numbers.begin(), numbers.end());

      const Event& event = profile_.events[sample->event];
      const size_t column = first_columns_[sample->event];
      numbers.assign(columns_, 0);
      numbers[column] = sample->value;
      if (has_time_column(event)) numbers[column + 1] = numbers[column] * event.period_ns;
      message.add_packed_uint64(SampleField::value, numbers.begin(), numbers.end());

      labels.append(*sample, encoded);
      out_.add_message(ProfileField::sample, encoded);
      if (buffer_.size() > 256 * kKiB) gzip_.write(std::exchange(buffer_, {}));
    }
  }

  // A location has no field for its kind, so there is a mapping for each object and kind.
  uint64_t mapping_id(const Location& location) {
    if (location.object == kNoObject && location.kind == FrameKind::native) return 0;
    const auto [entry, added] =
        mapping_ids_.try_emplace({location.object, location.kind}, mapping_ids_.size() + 1);
    if (!added) return entry->second;

    const Object object =
        location.object == kNoObject
            ? Object{.path = std::string(stand_in_mapping(location.kind)), .named = true}
            : profile_.objects[location.object];
    if (kind_of_mapping(object.path) != location.kind) {
      notes_.kinds[{entry->second, object.path}] = location.kind;
    }
    Message<MappingField> mapping(out_, ProfileField::mapping);
    add_number(mapping, MappingField::id, entry->second);
    add_number(mapping, MappingField::memory_start, object.start);
    add_number(mapping, MappingField::memory_limit, object.limit);
    add_number(mapping, MappingField::file_offset, object.file_offset);
    add_number(mapping, MappingField::filename, strings_.index(object.path));
    add_number(mapping, MappingField::build_id, strings_.index(object.build_id));
    for (const MappingField flag :
         {MappingField::has_functions, MappingField::has_filenames, MappingField::has_line_numbers,
          MappingField::has_inline_frames}) {
      if (object.named) mapping.add_bool(flag, true);
    }
    return entry->second;
  }

  bool is_in_program(const Location& location) const {
    if (location.kind != FrameKind::native || location.object == kNoObject) return false;
    const std::string& path = profile_.objects[location.object].path;
    return !path.starts_with('[') && !path.ends_with(".so") && path.find(".so.") == path.npos;
  }

  // pprof takes the first mapping for the main program: make that the one with the most locations.
  void write_main_mapping() {
    std::vector<size_t> counts(profile_.objects.size());
    const Location* best = nullptr;
    for (const Location& location : profile_.locations) {
      if (!is_in_program(location)) continue;
      ++counts[location.object];
      if (best == nullptr || counts[location.object] > counts[best->object]) best = &location;
    }
    if (best != nullptr) mapping_id(*best);
  }

  void write_locations() {
    write_main_mapping();
    for (const Location& location : profile_.locations) mapping_id(location);
    for (LocationId id = 0; id < profile_.locations.size(); ++id) {
      write_location(id, profile_.locations[id]);
    }
  }

  void write_location(uint64_t id, const Location& location) {
    const uint64_t mapping = mapping_id(location);
    Message<LocationField> message(out_, ProfileField::location);
    add_number(message, LocationField::id, id + 1);
    add_number(message, LocationField::mapping_id, mapping);
    add_number(message, LocationField::address, location.address);
    for (const Line& line : location.lines) {
      Message<LineField> entry(message, LocationField::line);
      add_number(entry, LineField::function_id, line.function + 1);
      add_number(entry, LineField::line, line.line);
      add_number(entry, LineField::column, line.column);
    }
  }

  void write_functions() {
    for (FunctionId id = 0; id < profile_.functions.size(); ++id) {
      write_function(id, profile_.functions[id]);
    }
  }

  void write_function(uint64_t id, const Function& function) {
    Message<FunctionField> message(out_, ProfileField::function);
    add_number(message, FunctionField::id, id + 1);
    add_number(message, FunctionField::name, strings_.index(function.name));
    // If both names are the same, pprof's tools strip what is in <> and () from them.
    add_number(message, FunctionField::system_name, strings_.index(function.system_name));
    add_number(message, FunctionField::filename, strings_.index(function.file));
    add_number(message, FunctionField::start_line, function.start_line);
    if (!function.home_file.empty()) notes_.homes[Notes::key_of(function)] = function.home_file;
  }

  void write_notes() {
    for (const std::string& comment : notes_.to_comments()) {
      out_.add_uint64(ProfileField::comment, strings_.index(comment));
    }
  }

  const Profile& profile_;
  GzipWriter gzip_;
  std::string buffer_;
  Message<ProfileField> out_{buffer_};
  StringTable strings_;
  std::vector<size_t> first_columns_;  // By event.
  size_t columns_ = 0;
  absl::flat_hash_map<std::pair<ObjectId, FrameKind>, uint64_t> mapping_ids_;
  // Each marker's number, by name. Their locations and functions come after the profile's own.
  Notes notes_{.title = profile_.title,
               .events = profile_.events,
               .quality = profile_.quality,
               .extent = profile_.extent,
               .capture_id = profile_.capture_id,
               .heap = profile_.heap,
               .calls = profile_.calls};
};

}  // namespace

void write_pprof(const Profile& profile, EventId shown, const ByteSink& sink) {
  PprofWriter(profile, sink).write(shown, Period::if_sampled);
}

void write_pprof_for_server(const Profile& profile, const ByteSink& sink) {
  PprofWriter(profile, sink).write(0, Period::always);
}

}  // namespace unspool::formats
