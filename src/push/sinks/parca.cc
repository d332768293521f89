#include "push/sinks/fitting.h"
#include "push/sinks/protocol.h"
#include "push/sinks/series.h"

namespace unspool::push {
namespace {

constexpr std::string_view kMethod = "/parca.profilestore.v1alpha1.ProfileStoreService/WriteRaw";

class Parca final : public Protocol {
 public:
  explicit Parca(net::Endpoint endpoint) : endpoint_(std::move(endpoint)) {}

  Encoded encode(const Part& part) const override {
    enum : uint8_t { kSeries = 2, kNormalized = 3 };
    enum : uint8_t { kLabelSet = 1, kSamples = 2, kLabels = 1, kRawProfile = 1 };
    Encoded encoded;
    protozero::pbf_writer request(encoded.body);
    request.add_bool(kNormalized, true);
    // Parca drops the labels of samples.
    for (const Series& series : series_of(profile_of(part).profile, ThreadNames::on_series)) {
      protozero::pbf_writer message(request, kSeries);
      {
        protozero::pbf_writer label_set(message, kLabelSet);
        series.write_labels(label_set, kLabels);
      }
      protozero::pbf_writer(message, kSamples).add_bytes(kRawProfile, series.pprof);
      encoded.unpacked_bytes += series.unpacked_bytes();
    }
    return encoded;
  }

  Receipt post(const Part& /*part*/, std::string_view body, const std::stop_token& stop) override {
    return {endpoint_.call(kMethod, body, stop).outcome};
  }

 private:
  net::Endpoint endpoint_;
};

}  // namespace

std::unique_ptr<Protocol> make_parca(net::Endpoint endpoint) {
  return std::make_unique<Parca>(std::move(endpoint));
}

}  // namespace unspool::push
