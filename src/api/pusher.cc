#include "unspool/pusher.h"

#include "api/object_files.h"
#include "base/error.h"
#include "push/publisher.h"

namespace unspool {

struct Pusher::State {
  explicit State(const PushSettings& settings) : log(settings.messages), publisher(settings, log) {}

  Log log;
  push::Publisher publisher;
};

Pusher::Pusher(const PushSettings& settings) {
  if (settings.uploads_to_parca && settings.parca.url.empty()) {
    throw Error(ErrorKind::usage, "symbols can't be uploaded to Parca without its URL");
  }
  state_ = std::make_unique<State>(settings);
}

Pusher::Pusher(Pusher&&) noexcept = default;
Pusher& Pusher::operator=(Pusher&&) noexcept = default;
Pusher::~Pusher() = default;

void Pusher::push(const profile::Profile& profile, const ObjectFiles& files,
                  bool is_memory_scarce) {
  std::span<const elf::FilePtr> open;
  if (files.state_) open = files.state_->files;
  if (!open.empty() && open.size() != profile.objects.size()) {
    throw Error(ErrorKind::usage, "the files to push are not those of the profile");
  }
  state_->publisher.publish(profile, open,
                            is_memory_scarce ? push::Memory::scarce : push::Memory::enough);
}

void Pusher::check() const { state_->publisher.check(); }

bool Pusher::flush() { return state_->publisher.flush(); }

std::vector<DeliveryStats> Pusher::deliveries() const { return state_->publisher.deliveries(); }

std::vector<ShippingStats> Pusher::shipments() const { return state_->publisher.shipments(); }

}  // namespace unspool
