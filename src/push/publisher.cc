#include "push/publisher.h"

#include <algorithm>

#include "base/error.h"
#include "profile/calls.h"
#include "push/delivery/courier.h"
#include "push/sinks/profile_folder.h"
#include "push/symbols/shipper.h"
#include "store/symbol_store.h"

namespace unspool::push {
namespace {

// Parca takes profiles by gRPC alone, whatever its users call that port.
Receiver as_grpc(Receiver receiver) {
  if (receiver.url.starts_with("http")) receiver.url.replace(0, 4, "grpc");
  return receiver;
}

SymbolDestination store_destination(store::SymbolStore store, uint64_t most_bytes) {
  store.create();
  return
      [store = std::move(store), most_bytes](const elf::File& object, const elf::File* debug_file,
                                             const std::stop_token& stop) mutable {
        try {
          store.add(object, debug_file, most_bytes, stop);
        } catch (const Error& error) {
          // A failed system call is the store's trouble, and may pass. The rest are this object's.
          if (error.error_number() != 0) throw;
          return net::Outcome{net::Outcome::Kind::refused, error.what()};
        }
        return net::Outcome{};
      };
}

bool report_end(const DeliveryStats& stats, Log& log) {
  const uint64_t lost = stats.overflowed + stats.refused + stats.damaged + stats.waiting_in_memory;
  const std::string cause = stats.problem.empty() ? "" : ": " + stats.problem;
  if (const uint64_t spooled = stats.waiting - stats.waiting_in_memory; spooled > 0) {
    log.notice("{}: {} samples wait in the spool{}", stats.sink, format_count(spooled), cause);
  }
  if (lost > 0) {
    log.warn("{}: delivered {} samples, and lost {}{}", stats.sink, format_count(stats.delivered),
             format_count(lost), cause);
  } else {
    log.notice("{}: delivered {} samples", stats.sink, format_count(stats.delivered));
  }
  return lost + stats.waiting == 0;
}

}  // namespace

Publisher::Publisher(PushSettings options, Log& log) : options_(std::move(options)), log_(log) {
  add_remote_sinks();
  if (!options_.folder.empty()) {
    auto sink = make_folder_sink(options_.folder, options_.folder_bytes,
                                 options_.is_default_folder ? std::nullopt : options_.owner);
    couriers_.push_back(
        std::make_unique<Courier>("dir", std::move(sink), QueueLimits{queue_share()}, log));
  }
  add_shippers();
}

Publisher::~Publisher() = default;

uint64_t Publisher::queue_share() const {
  return options_.queue_bytes / (options_.remote_sinks() + int{!options_.folder.empty()});
}

net::Endpoint Publisher::connect(const Receiver& receiver, std::string_view name) const {
  net::Endpoint endpoint(receiver.url, receiver.access);
  if (endpoint.sends_token_in_clear()) {
    log_.warn("{}: the token will cross the network unencrypted; use https:// or grpcs://", name);
  }
  return endpoint;
}

void Publisher::add_remote_sinks() {
  const auto add = [&](const std::string& name, const auto& make_protocol) {
    try {
      QueueLimits limits{queue_share(), "", options_.spool_bytes / options_.remote_sinks(),
                         options_.owner};
      std::unique_ptr<Sink> sink = make_remote_sink(make_protocol(), options_.request_bytes);
      if (!options_.spool.empty()) limits.spool = options_.spool + '/' + name;
      couriers_.push_back(std::make_unique<Courier>(name, std::move(sink), limits, log_));
    } catch (const Error& error) {
      throw error.within("--" + name);
    }
  };
  const auto add_receiver = [&](const std::string& name, const Receiver& receiver, auto make) {
    if (!receiver.url.empty()) add(name, [&] { return make(connect(receiver, name)); });
  };
  add_receiver("otlp", options_.otlp, [this](net::Endpoint endpoint) {
    return make_otlp(std::move(endpoint), options_.otlp_dialect);
  });
  add_receiver("pyroscope", options_.pyroscope, make_pyroscope);
  add_receiver("parca", as_grpc(options_.parca), make_parca);
  if (!options_.codeguru.group.empty())
    add("codeguru", [&] { return make_codeguru(options_.codeguru); });
}

void Publisher::add_shippers() {
  const auto add = [&](std::string name, SymbolDestination destination) {
    shippers_.push_back(std::make_unique<Shipper>(std::move(name), std::move(destination),
                                                  options_.debug_folders, log_));
  };
  if (options_.uploads_to_parca) {
    add("parca", parca_destination(connect(as_grpc(options_.parca), "parca"),
                                   options_.parca.access.transport));
  }
  if (!options_.symbol_store.empty()) {
    add("store", store_destination(store::SymbolStore(options_.symbol_store, options_.owner),
                                   options_.symbol_store_bytes));
  }
}

void Publisher::publish(const profile::Profile& profile, std::span<const elf::FilePtr> files,
                        Memory memory) {
  for (const auto& shipper : shippers_) shipper->offer(files);
  if (profile.contexts.empty() &&
      std::ranges::none_of(profile.events, profile::is_of_other_calls)) {
    return hand_out(profile, files, couriers_, memory);
  }
  const size_t servers = options_.remote_sinks();
  hand_out(profile, files, std::span(couriers_).subspan(servers), memory);
  if (servers == 0) return;
  profile::Profile fitted = profile;
  std::erase_if(fitted.samples, [&](const profile::Sample& sample) {
    return profile::is_of_other_calls(fitted.events[sample.event]);
  });
  series_labels_.fit(fitted);
  hand_out(fitted, files, std::span(couriers_).first(servers), memory);
}

void Publisher::hand_out(const profile::Profile& profile, std::span<const elf::FilePtr> files,
                         std::span<const std::unique_ptr<Courier>> couriers, Memory memory) const {
  if (profile.samples.empty()) return;
  const auto files_to_hash = options_.otlp.url.empty() ? files.first(0) : files;
  ParcelPtr loose;
  ParcelPtr packed;
  for (const auto& courier : couriers) {
    const bool is_loose = courier->takes_loose_parcel();
    ParcelPtr& parcel = is_loose ? loose : packed;
    const auto make = is_loose ? Parcel::leave_loose : Parcel::pack;
    if (!parcel) parcel = std::make_shared<const Parcel>(make(profile, files_to_hash));
    courier->add(parcel, memory);
  }
}

bool Publisher::flush() {
  const uint64_t deadline = monotonic_ns() + options_.flush_ns;
  for (const auto& courier : couriers_) courier->hurry();
  for (const auto& courier : couriers_) courier->drain(deadline);
  for (const auto& shipper : shippers_) shipper->drain(deadline);

  bool has_all_arrived = true;
  for (const auto& courier : couriers_) {
    courier->join();
    has_all_arrived &= report_end(courier->stats(), log_);
  }
  for (const auto& shipper : shippers_) {
    shipper->join();
    const ShippingStats stats = shipper->stats();
    if (stats.failed + stats.waiting == 0) continue;
    log_.warn("{}: the symbols of {} objects did not arrive", stats.destination,
              stats.failed + stats.waiting);
    has_all_arrived = false;
  }
  check();
  return has_all_arrived;
}

void Publisher::check() const {
  for (const auto& courier : couriers_) courier->check();
  for (const auto& shipper : shippers_) shipper->check();
}

std::vector<DeliveryStats> Publisher::deliveries() const {
  std::vector<DeliveryStats> all;
  all.reserve(couriers_.size());
  for (const auto& courier : couriers_) all.push_back(courier->stats());
  return all;
}

std::vector<ShippingStats> Publisher::shipments() const {
  std::vector<ShippingStats> all;
  all.reserve(shippers_.size());
  for (const auto& shipper : shippers_) all.push_back(shipper->stats());
  return all;
}

}  // namespace unspool::push

namespace unspool {

size_t PushSettings::remote_sinks() const {
  return int{!otlp.url.empty()} + int{!pyroscope.url.empty()} + int{!parca.url.empty()} +
         int{!codeguru.group.empty()};
}

}  // namespace unspool
