#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>

#include <algorithm>
#include <map>

#include "formats/pprof_columns.h"
#include "formats/pprof_fields.h"
#include "formats/pprof_label_reader.h"
#include "formats/pprof_notes.h"
#include "formats/pprof_schema.h"
#include "formats/read.h"
#include "profile/builder.h"
#include "profile/markers.h"

namespace unspool::formats {
namespace {

using namespace profile;
using namespace pprof;

// Small enough that no sum of two overflows; as a date, it is in 2116.
constexpr uint64_t kMostTime = (uint64_t{1} << 62) - 1;

template <class Value>
void define(absl::flat_hash_map<uint64_t, Value>& table, uint64_t id, Value value) {
  if (id == 0 || !table.try_emplace(id, value).second) {
    throw Error(ErrorKind::bad_input, "its id of {} is zero or already taken", id);
  }
}

template <class Value>
Value look_up(const absl::flat_hash_map<uint64_t, Value>& table, uint64_t id, const char* what) {
  const auto found = table.find(id);
  if (found == table.end()) throw Error(ErrorKind::bad_input, "there is no {} {}", what, id);
  return found->second;
}

class PprofReader {
 public:
  explicit PprofReader(std::string_view bytes) : bytes_(bytes) {}

  // Fields come in any order and refer to each other, so there is a pass for each kind.
  Profile read(Log& log) {
    for_each(ProfileField::string_table, "string",
             [&](auto& field) { strings_.push_back(field.bytes()); });
    if (strings_.empty() || !strings_.front().empty()) {
      throw Error(ErrorKind::bad_input, "there is no string table: it is cut short, or not pprof");
    }
    read_header();
    for_each(ProfileField::mapping, "mapping", [&](auto& field) { read_mapping(field.bytes()); });
    for_each(ProfileField::function, "function",
             [&](auto& field) { read_function(field.bytes()); });
    for_each(ProfileField::location, "location",
             [&](auto& field) { read_location(field.bytes()); });
    for_each(ProfileField::sample, "sample", [&](auto& field) { read_sample(field.bytes()); });
    if (negative_values_ != 0) log.warn("left out {} negative values", negative_values_);
    if (has_bad_time_) log.warn("left out a time that is out of range; the samples are all kept");

    Profile& profile = builder_.profile();
    std::ranges::sort(profile.samples, {}, [](const Sample& sample) {
      return std::tuple(sample.time_ns, sample.thread, sample.stack, sample.event);
    });
    return std::move(profile);
  }

 private:
  struct Mapping {
    ObjectId object = kNoObject;
    FrameKind kind = FrameKind::native;
  };

  template <class Visit>
  void for_each(ProfileField wanted, const char* what, const Visit& visit) {
    const size_t limit = wanted == ProfileField::sample        ? kMostSamples
                         : wanted == ProfileField::sample_type ? kMostSampleTypes
                                                               : kMostTableEntries;
    FieldReader<ProfileField> reader(bytes_);
    size_t offset = 0;
    size_t count = 0;
    bool within = false;
    const auto placed = [&](const Error& error) {
      const std::string place = fmt::format("byte {} of the pprof data", offset);
      return error.within(within ? fmt::format("{} {}, at {}", what, count, place) : place);
    };
    try {
      for (; reader.next(); within = false, offset = bytes_.size() - reader.bytes_left()) {
        within = reader.field() == wanted;
        if (!within) {
          reader.skip();
        } else if (++count > limit) {
          throw Error(ErrorKind::bad_input, "over the limit of {}", format_count(limit));
        } else {
          visit(reader);
        }
      }
    } catch (const Error& error) {
      throw placed(error);
    } catch (const protozero::end_of_buffer_exception&) {
      throw placed(Error(ErrorKind::bad_input, "a field runs past the end of the data"));
    } catch (const protozero::exception&) {
      throw placed(Error(ErrorKind::bad_input, "this is not a protobuf field"));
    }
  }

  std::string_view view(uint64_t index) const {
    if (index >= strings_.size()) throw Error(ErrorKind::bad_input, "there is no string {}", index);
    return strings_[index];
  }

  // A small file could otherwise have one long string copied until memory runs out.
  std::string copy(std::string_view text) {
    copied_ += text.size();
    if (copied_ > kMostFileBytes) {
      throw Error(ErrorKind::bad_input, "the names add up to over the limit of {}",
                  format_size(kMostFileBytes));
    }
    return std::string(text);
  }

  std::string text(uint64_t index) { return copy(view(index)); }

  ValueType read_value_type(std::string_view message) const {
    const Numbers<ValueTypeField> fields(message);
    return {view(fields[ValueTypeField::type]), view(fields[ValueTypeField::unit])};
  }

  // The samples are right without their times, so a bad one only becomes unknown.
  int64_t checked_time(uint64_t time, int64_t unknown = 0) {
    has_bad_time_ |= time > kMostTime;
    return time > kMostTime ? unknown : static_cast<int64_t>(time);
  }

  void read_header() {
    Profile& profile = builder_.profile();
    Header header;
    for_each(ProfileField::sample_type, "sample type",
             [&](auto& field) { header.sample_types.push_back(read_value_type(field.bytes())); });
    for_each(ProfileField::period_type, "period type",
             [&](auto& field) { header.period_type = read_value_type(field.bytes()); });
    for_each(ProfileField::period, "period",
             [&](auto& field) { header.period = checked_time(field.number()); });
    for_each(ProfileField::default_sample_type, "default type",
             [&](auto& field) { header.default_type = view(field.number()); });
    for_each(ProfileField::time_nanos, "start",
             [&](auto& field) { profile.start_epoch_ns = checked_time(field.number()); });
    for_each(ProfileField::duration_nanos, "duration",
             [&](auto& field) { profile.duration_ns = checked_time(field.number()); });
    for_each(ProfileField::comment, "comment", [&](auto& field) {
      numbers_.clear();
      field.append_numbers(numbers_, kMostTableEntries);
      for (const uint64_t index : numbers_) notes_.read_comment(text(index));
    });
    if (header.sample_types.empty()) throw Error(ErrorKind::bad_input, "it has no sample types");

    profile.title = notes_.title;
    profile.quality = notes_.quality;
    profile.extent = notes_.extent_or_implied();
    profile.capture_id = notes_.capture_id;
    profile.heap = notes_.heap;
    profile.calls = notes_.calls;
    if (profile.capture_id == 0) profile.heap.readings.clear();
    header.noted_events = notes_.events;
    value_count_ = header.sample_types.size();
    columns_ = find_columns(header);
    for (const Column& column : columns_) profile.events.push_back(column.event);
  }

  void read_mapping(std::string_view message) {
    const Numbers<MappingField> fields(message);
    const Object object{
        .path = text(fields[MappingField::filename]),
        .build_id = text(fields[MappingField::build_id]),
        .start = fields[MappingField::memory_start],
        .limit = fields[MappingField::memory_limit],
        .file_offset = fields[MappingField::file_offset],
        .named = (fields[MappingField::has_functions] | fields[MappingField::has_filenames] |
                  fields[MappingField::has_line_numbers]) != 0};
    const auto noted = notes_.kinds.find({fields[MappingField::id], object.path});
    Mapping mapping{.kind =
                        noted != notes_.kinds.end() ? noted->second : kind_of_mapping(object.path)};
    if (object.path != stand_in_mapping(mapping.kind) || object.limit != 0 ||
        !object.build_id.empty()) {
      mapping.object = builder_.intern(object);
    }
    define(mappings_, fields[MappingField::id], mapping);
  }

  void read_function(std::string_view message) {
    const Numbers<FunctionField> fields(message);
    Function function{.name = text(fields[FunctionField::name]),
                      .system_name = text(fields[FunctionField::system_name]),
                      .file = text(fields[FunctionField::filename]),
                      .start_line = static_cast<uint32_t>(fields[FunctionField::start_line])};
    if (function.name.empty()) function.name = function.system_name;
    if (function.system_name == function.name) function.system_name.clear();
    if (!notes_.homes.empty()) {
      const auto home = notes_.homes.find(Notes::key_of(function));
      if (home != notes_.homes.end()) function.home_file = copy(home->second);
    }
    define(functions_, fields[FunctionField::id], builder_.intern(function));
  }

  void read_location(std::string_view message) {
    uint64_t id = 0;
    Location location;
    for (FieldReader<LocationField> reader(message); reader.next();) {
      switch (reader.field()) {
        case LocationField::id: id = reader.number(); break;
        case LocationField::address: location.address = reader.number(); break;
        case LocationField::mapping_id:
          // pprof's tools take a mapping that is not there for none.
          if (const auto found = mappings_.find(reader.number()); found != mappings_.end()) {
            location.object = found->second.object;
            location.kind = found->second.kind;
          }
          break;
        case LocationField::line: {
          const Numbers<LineField> fields(reader.bytes());
          location.lines.push_back({look_up(functions_, fields[LineField::function_id], "function"),
                                    static_cast<uint32_t>(fields[LineField::line]),
                                    static_cast<uint32_t>(fields[LineField::column])});
          break;
        }
        default: reader.skip();
      }
    }
    define(locations_, id, builder_.intern(location));
  }

  void read_label(std::string_view message, Sample& sample) {
    const Numbers<LabelField> fields(message);
    const uint64_t number = fields[LabelField::num];
    if (labels_.add(fields[LabelField::key], fields[LabelField::str], number,
                    fields[LabelField::num_unit] != 0))
      return;
    const std::string_view key = view(fields[LabelField::key]);
    if (key == kCpuLabel && number <= INT16_MAX) {
      sample.cpu = static_cast<int16_t>(number);
    } else if (key == kTimeLabel && !notes_.events.empty()) {
      sample.time_ns = checked_time(number, Sample::kNoTime);
    } else if (key == kDurationLabel && !notes_.events.empty()) {
      sample.duration_ns = checked_time(number);
    }
  }

  // Gives the sample `stack_`, and what its labels describe.
  void intern_stack_and_labels(Sample& sample) {
    const LabelReader::Owners owners = labels_.finish_sample();
    sample.thread = owners.thread;
    sample.context = owners.context;
    sample.cause = owners.cause;
    sample.stack = budget_.intern(builder_.profile(), stack_);
  }

  // The first version of the format gave no durations, but a wait lasts as long as it weighs.
  Sample with_duration(Sample sample) const {
    const Profile& profile = builder_.profile();
    if (sample.time_ns == Sample::kNoTime) {
      sample.duration_ns = 0;
    } else if (sample.duration_ns == 0 && profile.events[sample.event].unit == Unit::nanoseconds &&
               state_of(profile, sample.stack) != ThreadState::running) {
      sample.duration_ns = sample.value;
    }
    return sample;
  }

  void read_sample(std::string_view message) {
    Sample sample;
    numbers_.clear();
    values_.clear();
    for (FieldReader<SampleField> reader(message); reader.next();) {
      switch (reader.field()) {
        case SampleField::location_id: reader.append_numbers(numbers_, kMostFramesInStack); break;
        case SampleField::value: reader.append_numbers(values_, kMostSampleTypes); break;
        case SampleField::label: read_label(reader.bytes(), sample); break;
        default: reader.skip();
      }
    }
    if (values_.size() != value_count_) {
      throw Error(ErrorKind::bad_input, "it has {} values for {} sample types", values_.size(),
                  value_count_);
    }
    stack_.clear();
    for (const uint64_t id : numbers_) stack_.push_back(look_up(locations_, id, "location"));
    intern_stack_and_labels(sample);
    for (const Column& column : columns_) {
      const auto value = static_cast<int64_t>(values_[column.index]);
      if (__builtin_mul_overflow(value, column.scale, &sample.value)) sample.value = INT64_MAX;
      if (value > 0) builder_.add(with_duration(sample));
      negative_values_ += value < 0 ? 1 : 0;
      ++sample.event;
    }
    if (builder_.profile().samples.size() > kMostSamples) {
      throw Error(ErrorKind::bad_input, "over the limit of {} values", format_count(kMostSamples));
    }
  }

  std::string_view bytes_;
  std::vector<std::string_view> strings_;
  uint64_t copied_ = 0;
  Notes notes_;
  size_t value_count_ = 0;
  std::vector<Column> columns_;
  size_t negative_values_ = 0;
  bool has_bad_time_ = false;

  Builder builder_;
  StackBudget budget_;
  absl::flat_hash_map<uint64_t, Mapping> mappings_;
  absl::flat_hash_map<uint64_t, FunctionId> functions_;
  absl::flat_hash_map<uint64_t, LocationId> locations_;
  LabelReader labels_{builder_, notes_, [this](uint64_t index) { return view(index); },
                      [this](std::string_view kept) { return copy(kept); }};

  // Reused from sample to sample.
  std::vector<uint64_t> numbers_;
  std::vector<uint64_t> values_;
  std::vector<LocationId> stack_;
};

}  // namespace

Profile parse_pprof(std::string_view bytes, Log& log) { return PprofReader(bytes).read(log); }

}  // namespace unspool::formats
