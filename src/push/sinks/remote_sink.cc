#include <algorithm>

#include "base/error.h"
#include "push/sinks/protocol.h"
#include "store/hashes.h"

namespace unspool::push {
namespace {

using Kind = net::Outcome::Kind;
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

  Attempt send(const Parcel& parcel, Progress done, const std::stop_token& stop) override {
    if (!contents_ || unpacked_id_ != parcel.id) {
      try {
        contents_ = parcel.unpack();
      } catch (const Error& error) {
        return {.outcome = {Kind::refused, error.what()}, .is_damaged = true};
      }
    }
    if (std::exchange(unpacked_id_, parcel.id) != parcel.id) is_stored_.clear();
    is_stored_.resize(parcel.samples);
    const uint64_t left = parcel.samples - done.samples;
    Attempt attempt = post_next(done, stop);
    adjust_window(attempt, left);
    attempt.stored = std::count(is_stored_.begin() + done.samples,
                                is_stored_.begin() + done.samples + attempt.samples, true);
    const Kind kind = attempt.outcome.kind;
    const bool is_done = attempt.samples == left && kind != Kind::too_large;
    // An unpacked profile is too large to hold throughout an outage.
    if (is_done || kind == Kind::failed) contents_.reset();
    return attempt;
  }

 private:
  Attempt post_next(Progress done, const std::stop_token& stop) {
    const std::vector<Sample>& all = contents_->profile.samples;
    const size_t first = done.samples;
    const auto [event_begin, event_end] =
        std::ranges::equal_range(all, all[first].event, {}, &Sample::event);
    // The spool's first format does not count parts.
    const uint64_t number = event_begin == all.begin() + first ? 0 : std::max(done.parts, 1UL);
    while (true) {
      const size_t count = std::min<size_t>(event_end - all.begin() - first, window_);
      std::vector<size_t> indices;
      std::vector<Sample> samples;
      for (size_t index = first; index < first + count; ++index) {
        if (is_stored_[index]) continue;
        indices.push_back(index);
        samples.push_back(all[index]);
      }
      if (samples.empty()) return {.samples = count};
      const Part part{contents_->profile, contents_->file_hashes, samples,
                      store::uuid_from(fmt::format("{} {} {}", unpacked_id_, first, count)),
                      number};
      const Protocol::Encoded encoded = protocol_->encode(part);
      if (encoded.unpacked_bytes <= most_bytes_ || count == 1) {
        const Receipt receipt = protocol_->post(part, encoded.body, stop);
        for (const size_t stored : receipt.stored) is_stored_[indices[stored]] = true;
        return {receipt.outcome, count};
      }
      window_ = (count + 1) / 2;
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
  // By sample: whether it arrived in a request that partly failed, and so must not be sent again.
  std::vector<bool> is_stored_;
  size_t window_ = kMostSamples;  // The most samples in a request.
  uint32_t accepted_in_a_row_ = 0;
  uint32_t lone_refusals_ = 0;
};

}  // namespace

std::unique_ptr<Sink> make_remote_sink(std::unique_ptr<Protocol> protocol, uint64_t most_bytes) {
  return std::make_unique<RemoteSink>(std::move(protocol), most_bytes);
}

}  // namespace unspool::push
