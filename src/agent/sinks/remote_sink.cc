#include <algorithm>

#include "agent/hashes.h"
#include "agent/sinks/protocol.h"
#include "base/error.h"

namespace unspool::agent {
namespace {

using Kind = Outcome::Kind;
using profile::Sample;

constexpr size_t kMostSamples = 16'000;  // Pyroscope's limit for a profile.
// After so many requests in a row have been accepted, a larger one is tried again.
constexpr uint32_t kRequestsBeforeGrowing = 100;
// One sample can be too large; so many in a row mean that the receiver will take none.
constexpr uint32_t kMostLoneRefusals = 8;

class RemoteSink final : public Sink {
 public:
  RemoteSink(std::unique_ptr<Protocol> protocol, uint64_t most_bytes)
      : protocol_(std::move(protocol)), most_bytes_(most_bytes) {}

  bool takes_loose_parcels() const override { return true; }

  Attempt send(const Parcel& parcel, uint64_t first, const std::stop_token& stop) override {
    const uint64_t left = parcel.samples - first;
    if (!contents_ || unpacked_id_ != parcel.id) {
      try {
        contents_ = parcel.unpack();
      } catch (const Error& error) {
        return {{Kind::refused, fmt::format("a queued profile is damaged: {}", error.what())},
                left};
      }
      unpacked_id_ = parcel.id;
    }
    Attempt attempt = post_next(first, stop);
    adjust_window(attempt, left);
    if (attempt.samples == left && attempt.outcome.is_accepted()) contents_.reset();
    return attempt;
  }

 private:
  Attempt post_next(uint64_t first, const std::stop_token& stop) {
    auto samples = std::span<const Sample>(contents_->profile.samples).subspan(first);
    samples = {samples.begin(),
               std::ranges::upper_bound(samples, samples[0].event, {}, &Sample::event)};
    while (true) {
      samples = samples.first(std::min(samples.size(), window_));
      const Part part{contents_->profile, contents_->file_hashes, samples,
                      uuid_from(fmt::format("{} {} {}", unpacked_id_, first, samples.size()))};
      const Protocol::Encoded encoded = protocol_->encode(part);
      if (encoded.unpacked_bytes <= most_bytes_ || samples.size() == 1) {
        return {protocol_->post(part, encoded.body, stop), samples.size()};
      }
      window_ = (samples.size() + 1) / 2;
    }
  }

  void adjust_window(Attempt& attempt, uint64_t left) {
    if (attempt.outcome.is_accepted()) {
      lone_refusals_ = 0;
      if (++accepted_in_a_row_ % kRequestsBeforeGrowing == 0)
        window_ = std::min(2 * window_, kMostSamples);
    }
    if (attempt.outcome.kind != Kind::too_large) return;
    accepted_in_a_row_ = 0;
    window_ = (attempt.samples + 1) / 2;
    if (attempt.samples > 1) return;
    window_ = kMostSamples;
    attempt.outcome.kind = Kind::refused;
    if (++lone_refusals_ >= kMostLoneRefusals) attempt.samples = left;
  }

  std::unique_ptr<Protocol> protocol_;
  uint64_t most_bytes_;
  std::shared_ptr<const Parcel::Contents> contents_;
  uint64_t unpacked_id_ = 0;
  size_t window_ = kMostSamples;  // The most samples in a request.
  uint32_t accepted_in_a_row_ = 0;
  uint32_t lone_refusals_ = 0;
};

}  // namespace

std::unique_ptr<Sink> make_remote_sink(std::unique_ptr<Protocol> protocol, uint64_t most_bytes) {
  return std::make_unique<RemoteSink>(std::move(protocol), most_bytes);
}

}  // namespace unspool::agent
