#include <absl/strings/match.h>

#include <protozero/pbf_writer.hpp>

#include "base/proto_message.h"
#include "push/symbols/shipper.h"
#include "store/hashes.h"
#include "store/pieces.h"

namespace unspool::push {
namespace {

using protozero::pbf_writer;
using Kind = net::Outcome::Kind;

constexpr uint64_t kMostBytes = 1'000'000'000;  // Parca's limit.
constexpr int kGnuBuildId = 1;

std::string method(std::string_view name) {
  return fmt::format("/parca.debuginfo.v1alpha1.DebuginfoService/{}", name);
}

// The upload that we last began. Parca lets nobody begin another of that file for 15 minutes, so
// the next try goes on with this one.
struct Unfinished {
  std::string build_id;
  std::string instructions;
};

// One file's way through the service's four calls.
class Upload {
 public:
  Upload(net::Endpoint& parca, const Transport& transport, const std::string& build_id,
         const elf::File& file, const std::stop_token& stop)
      : parca_(parca), transport_(transport), build_id_(build_id), file_(file), stop_(stop) {}

  std::optional<net::Outcome> run(Unfinished& unfinished) {
    enum : uint8_t { kShouldUpload = 1, kReason = 2, kInstructions = 1, kFailedPrecondition = 9 };
    if (file_.size() > kMostBytes)
      return net::Outcome{Kind::refused, "it is over Parca's limit of 1 GB"};
    const net::GrpcReply asked = ask();
    if (!asked.outcome.is_accepted()) return asked.outcome;
    if (const ProtoMessage answer(asked.message); answer.number(kShouldUpload) != 0) {
      const net::GrpcReply begun = begin();
      if (begun.code == kFailedPrecondition) return std::nullopt;  // Another machine was quicker.
      if (!begun.outcome.is_accepted()) return begun.outcome;
      unfinished = {build_id_, std::string(ProtoMessage(begun.message).text(kInstructions))};
    } else if (const std::string reason(answer.text(kReason));
               !absl::StrContains(reason, "in-progress")) {
      if (!absl::StrContains(reason, "is marked as invalid")) return net::Outcome{};
      return net::Outcome{Kind::refused, "Parca has this file, and finds it invalid"};
    }
    if (unfinished.build_id != build_id_) return std::nullopt;
    net::Outcome outcome = finish(ProtoMessage(unfinished.instructions));
    if (outcome.kind != Kind::failed) unfinished = {};
    return outcome;
  }

 private:
  net::Outcome finish(const ProtoMessage& instructions) {
    enum : uint8_t { kUploadId = 2, kStrategy, kSignedUrl, kBySignedUrl = 2 };
    const std::string identity = identity_of(instructions.text(kUploadId));
    net::Outcome sent = instructions.number(kStrategy) == kBySignedUrl
                            ? put(std::string(instructions.text(kSignedUrl)))
                            : stream(identity);
    if (!sent.is_accepted()) return sent;
    return parca_.call(method("MarkUploadFinished"), identity, stop_).outcome;
  }

  net::GrpcReply ask() {
    enum : uint8_t { kBuildId = 1, kHash = 2, kBuildIdType = 5 };
    std::string request;
    pbf_writer message(request);
    message.add_string(kBuildId, build_id_);
    message.add_string(kHash, store::file_hash(file_));
    message.add_enum(kBuildIdType, kGnuBuildId);
    return parca_.call(method("ShouldInitiateUpload"), request, stop_);
  }

  net::GrpcReply begin() {
    enum : uint8_t { kBuildId = 1, kSize = 2, kHash = 3, kBuildIdType = 6 };
    std::string request;
    pbf_writer message(request);
    message.add_string(kBuildId, build_id_);
    message.add_uint64(kSize, file_.size());
    message.add_string(kHash, store::file_hash(file_));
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

  net::Outcome stream(const std::string& identity) {
    enum : uint8_t { kInfo = 1, kChunk };
    auto frames = [&identity, pieces = store::pieces_of(file_), field = kInfo]() mutable {
      const std::string value = field == kInfo ? identity : pieces();
      std::string request;
      pbf_writer(request).add_bytes(std::exchange(field, kChunk), value);
      return value.empty() ? "" : net::grpc_frame(request);
    };
    return parca_.call(method("Upload"), std::move(frames), stop_).outcome;
  }

  // The URL is an object store's, and carries its own signature: it gets none of our credentials.
  net::Outcome put(const std::string& url) {
    if (!url.starts_with("https://") && !url.starts_with("http://")) {
      return {Kind::refused, "Parca gave an upload URL that is not HTTP"};
    }
    const net::HttpReply reply = net::HttpClient({.timeout_ns = transport_.timeout_ns})
                                     .perform({.method = "PUT",
                                               .url = url,
                                               .stream = store::pieces_of(file_),
                                               .stream_bytes = file_.size()},
                                              stop_);
    return net::outcome_of(reply, {408, 429, 500, 502, 503, 504});
  }

  net::Endpoint& parca_;
  const Transport& transport_;
  const std::string& build_id_;
  const elf::File& file_;
  const std::stop_token& stop_;
};

}  // namespace

SymbolDestination parca_destination(net::Endpoint endpoint, const Transport& transport) {
  return [parca = std::make_shared<net::Endpoint>(std::move(endpoint)), transport,
          unfinished = Unfinished()](const elf::File& object, const elf::File* debug_file,
                                     const std::stop_token& stop) mutable {
    return Upload(*parca, transport, object.build_id(),
                  debug_file != nullptr ? *debug_file : object, stop)
        .run(unfinished);
  };
}

}  // namespace unspool::push
