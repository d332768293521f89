#include "push/delivery/parcel.h"

#include <protozero/pbf_writer.hpp>

#include <algorithm>
#include <random>

#include "base/error.h"
#include "base/proto_message.h"
#include "base/text.h"
#include "formats/gzip.h"
#include "formats/pprof.h"
#include "formats/read.h"
#include "store/hashes.h"

namespace unspool::push {
namespace {

using namespace profile;

// No single flipped bit turns the checksum's number into that of the id.
enum Field : uint8_t { kId = 1, kStart, kSamples, kFileHash, kPprof, kChecksum = 15 };
enum HashField : uint8_t { kKey = 1, kHash };

// What tells an object from the others once it has been through pprof.
std::string key_of(const Object& object) {
  return fmt::format("{}:{:x}:{}", object.build_id, object.limit, printable(object.path));
}

Parcel describe(const Profile& profile, std::span<const elf::FilePtr> files) {
  std::random_device random;
  Parcel parcel{.id = std::uniform_int_distribution<uint64_t>()(random),
                .start_epoch_ns = static_cast<uint64_t>(profile.start_epoch_ns),
                .samples = profile.samples.size()};
  for (ObjectId id = 0; id < std::min(files.size(), profile.objects.size()); ++id) {
    if (files[id]) parcel.file_hashes[key_of(profile.objects[id])] = store::file_hash(*files[id]);
  }
  return parcel;
}

std::shared_ptr<const Parcel::Contents> arrange(Profile profile,
                                                const std::map<std::string, std::string>& known) {
  std::ranges::stable_sort(profile.samples, {}, [&](const Sample& sample) {
    return std::tuple(sample.event, profile.threads[sample.thread].pid);
  });
  std::vector<std::string> hashes;
  for (const Object& object : profile.objects) {
    // devfiler wants a hash even where there is no file, as for the kernel.
    const std::string key = key_of(object);
    const auto found = known.find(key);
    hashes.push_back(found != known.end() ? found->second : store::short_hash(key));
  }
  return std::make_shared<const Parcel::Contents>(
      Parcel::Contents{std::move(profile), std::move(hashes)});
}

// The fields that gzip's own checksum does not cover.
std::string serialize_header(const Parcel& parcel) {
  std::string bytes;
  protozero::pbf_writer message(bytes);
  message.add_uint64(kId, parcel.id);
  message.add_uint64(kStart, parcel.start_epoch_ns);
  message.add_uint64(kSamples, parcel.samples);
  for (const auto& [key, hash] : parcel.file_hashes) {
    protozero::pbf_writer entry(message, kFileHash);
    entry.add_bytes(kKey, key);
    entry.add_bytes(kHash, hash);
  }
  return bytes;
}

}  // namespace

Parcel Parcel::pack(const Profile& profile, std::span<const elf::FilePtr> files) {
  Parcel parcel = describe(profile, files);
  formats::write_pprof(profile, 0, formats::append_to(parcel.pprof));
  parcel.pprof.shrink_to_fit();
  return parcel;
}

Parcel Parcel::leave_loose(const Profile& profile, std::span<const elf::FilePtr> files) {
  Parcel parcel = describe(profile, files);
  parcel.loose = arrange(profile, std::exchange(parcel.file_hashes, {}));
  return parcel;
}

std::shared_ptr<const Parcel::Contents> Parcel::unpack() const {
  if (loose) return loose;
  Log silent;
  Profile profile = formats::parse_pprof(formats::gunzip(pprof, formats::kMostFileBytes), silent);
  if (profile.samples.size() != samples) {
    throw Error(ErrorKind::bad_input, "it has {} samples, not {}", profile.samples.size(), samples);
  }
  return arrange(std::move(profile), file_hashes);
}

uint64_t Parcel::memory_bytes() const {
  constexpr uint64_t kPerEntry = 256;
  if (!loose) return pprof.size() + (kPerEntry * file_hashes.size());
  return kPerEntry * (samples + loose->profile.locations.size());
}

std::string Parcel::serialize() const {
  const std::string header = serialize_header(*this);
  std::string bytes;
  protozero::pbf_writer(bytes).add_bytes(kChecksum, store::short_hash(header));
  bytes += header;
  protozero::pbf_writer(bytes).add_bytes(kPprof, pprof);
  return bytes;
}

Parcel Parcel::deserialize(std::string_view bytes) {
  const ProtoMessage message(bytes);
  Parcel parcel{message.number(kId), message.number(kStart), message.number(kSamples),
                std::string(message.text(kPprof))};
  for (const ProtoMessage& entry : message.messages(kFileHash)) {
    parcel.file_hashes.emplace(entry.text(kKey), entry.text(kHash));
  }
  // The format's first version has no checksum, and starts with the id. A missing checksum is no
  // sign of that version, because damage can hide one.
  if (bytes.starts_with(static_cast<char>(kId << 3))) return parcel;
  if (message.text(kChecksum) != store::short_hash(serialize_header(parcel))) return {};
  return parcel;
}

}  // namespace unspool::push
