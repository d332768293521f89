#include <protozero/pbf_writer.hpp>

#include "agent/hashes.h"
#include "agent/net/message.h"
#include "agent/symbols/pieces.h"
#include "agent/symbols/shipper.h"

namespace unspool::agent {
namespace {

using protozero::pbf_writer;

constexpr uint64_t kMostBytes = 1'000'000'000;  // Parca's limit.
constexpr int kGnuBuildId = 1;

std::string method(std::string_view name) {
  return fmt::format("/parca.debuginfo.v1alpha1.DebuginfoService/{}", name);
}

// One file's way through the service's four calls.
class Upload {
 public:
  Upload(Endpoint& parca, const Transport& transport, const std::string& build_id,
         const elf::File& file, const std::stop_token& stop)
      : parca_(parca), transport_(transport), build_id_(build_id), file_(file), stop_(stop) {}

  Outcome run() {
    enum : uint8_t { kShouldUpload = 1, kInstructions = 1, kUploadId = 2, kStrategy, kSignedUrl };
    enum : uint8_t { kAlreadyExists = 6, kFailedPrecondition = 9, kBySignedUrl = 2 };
    if (file_.size() > kMostBytes)
      return {Outcome::Kind::refused, "it is over Parca's limit of 1 GB"};
    const GrpcReply asked = ask();
    if (!asked.outcome.is_accepted() || Message(asked.message).number(kShouldUpload) == 0) {
      return asked.outcome;
    }
    const GrpcReply begun = begin();
    // Another machine has it in hand.
    if (begun.code == kAlreadyExists || begun.code == kFailedPrecondition) return {};
    if (!begun.outcome.is_accepted()) return begun.outcome;

    const Message instructions = Message(begun.message).message(kInstructions);
    const std::string identity = identity_of(instructions.text(kUploadId));
    Outcome sent = instructions.number(kStrategy) == kBySignedUrl
                       ? put(std::string(instructions.text(kSignedUrl)))
                       : stream(identity);
    if (!sent.is_accepted()) return sent;
    return parca_.call(method("MarkUploadFinished"), identity, stop_).outcome;
  }

 private:
  GrpcReply ask() {
    enum : uint8_t { kBuildId = 1, kHash = 2, kBuildIdType = 5 };
    std::string request;
    pbf_writer message(request);
    message.add_string(kBuildId, build_id_);
    message.add_string(kHash, file_hash(file_));
    message.add_enum(kBuildIdType, kGnuBuildId);
    return parca_.call(method("ShouldInitiateUpload"), request, stop_);
  }

  GrpcReply begin() {
    enum : uint8_t { kBuildId = 1, kSize = 2, kHash = 3, kBuildIdType = 6 };
    std::string request;
    pbf_writer message(request);
    message.add_string(kBuildId, build_id_);
    message.add_uint64(kSize, file_.size());
    message.add_string(kHash, file_hash(file_));
    message.add_enum(kBuildIdType, kGnuBuildId);
    return parca_.call(method("InitiateUpload"), request, stop_);
  }

  // An UploadInfo, which is laid out as a MarkUploadFinishedRequest is.
  std::string identity_of(std::string_view upload_id) const {
    enum : uint8_t { kBuildId = 1, kUploadId };
    std::string identity;
    pbf_writer message(identity);
    message.add_string(kBuildId, build_id_);
    message.add_string(kUploadId, upload_id.data(), upload_id.size());
    return identity;
  }

  Outcome stream(const std::string& identity) {
    enum : uint8_t { kInfo = 1, kChunk };
    auto frames = [&identity, pieces = pieces_of(file_), field = kInfo]() mutable {
      const std::string value = field == kInfo ? identity : pieces();
      std::string request;
      pbf_writer(request).add_bytes(std::exchange(field, kChunk), value);
      return value.empty() ? "" : grpc_frame(request);
    };
    return parca_.call(method("Upload"), std::move(frames), stop_).outcome;
  }

  // The URL is an object store's, and carries its own signature: it gets none of our credentials.
  Outcome put(const std::string& url) {
    if (!url.starts_with("https://") && !url.starts_with("http://")) {
      return {Outcome::Kind::refused, "Parca gave an upload URL that is not HTTP"};
    }
    const HttpReply reply = HttpClient({.timeout_ns = transport_.timeout_ns})
                                .perform({.method = "PUT",
                                          .url = url,
                                          .stream = pieces_of(file_),
                                          .stream_bytes = file_.size()},
                                         stop_);
    return outcome_of(reply, {408, 429, 500, 502, 503, 504});
  }

  Endpoint& parca_;
  const Transport& transport_;
  const std::string& build_id_;
  const elf::File& file_;
  const std::stop_token& stop_;
};

}  // namespace

SymbolDestination parca_destination(Endpoint endpoint, const Transport& transport) {
  return [parca = std::make_shared<Endpoint>(std::move(endpoint)), transport](
             const elf::File& object, const elf::File* debug_file, const std::stop_token& stop) {
    return Upload(*parca, transport, object.build_id(),
                  debug_file != nullptr ? *debug_file : object, stop)
        .run();
  };
}

}  // namespace unspool::agent
