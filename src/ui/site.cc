#include "ui/site.h"

#include <absl/strings/escaping.h>
#include <absl/strings/match.h>
#include <absl/strings/numbers.h>
#include <arpa/inet.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <climits>

#include "base/error.h"
#include "code/listing_json.h"
#include "formats/format.h"
#include "formats/html.h"

namespace unspool::ui {
namespace {

using profile::Profile;
using Status = SharedProfile::Status;

std::string random_token() {
  std::array<char, 16> bytes{};
  if (getentropy(bytes.data(), bytes.size()) != 0) throw Error::from_errno("can't make a token");
  return absl::BytesToHexString({bytes.data(), bytes.size()});
}

// Takes as long wherever the first difference is.
bool starts_with_secret(std::string_view text, std::string_view secret) {
  if (text.size() < secret.size()) return false;
  int differences = 0;
  for (size_t i = 0; i < secret.size(); ++i) differences |= text[i] ^ secret[i];
  return differences == 0;
}

// Empty if the query lacks it.
std::string field_of(const net::IncomingRequest& request, const std::string& key) {
  const auto field = request.query.find(key);
  return field == request.query.end() ? "" : field->second;
}

std::string machine_name() {
  std::array<char, HOST_NAME_MAX + 1> name{};
  gethostname(name.data(), HOST_NAME_MAX);
  return name.data();
}

}  // namespace

WebSite::WebSite(const SharedProfile& profile, profile::EventId shown,
                 const net::ListenAddress& address, std::shared_ptr<code::Annotator> annotator)
    : profile_(profile),
      shown_(shown),
      annotator_(std::move(annotator)),
      host_(address.host == "0.0.0.0" || address.host == "::" ? machine_name() : address.host),
      root_(fmt::format("/{}/", random_token())),
      url_(fmt::format("http://{}{}", net::ListenAddress{host_, address.port}.text(), root_)) {}

// A page can point its own name at us (DNS rebinding), but not a number or localhost. Any port will
// do, since a tunnel changes it.
bool WebSite::is_own_host(std::string_view host_and_port) const {
  const bool is_v6 = host_and_port.starts_with('[');
  if (is_v6) host_and_port.remove_prefix(1);
  const std::string host(host_and_port.substr(0, host_and_port.find(is_v6 ? ']' : ':')));
  in6_addr number{};
  return inet_pton(is_v6 ? AF_INET6 : AF_INET, host.c_str(), &number) == 1 ||
         absl::EqualsIgnoreCase(host, "localhost") || absl::EqualsIgnoreCase(host, host_);
}

net::HttpResponse WebSite::answer(const net::IncomingRequest& request) const {
  net::HttpResponse response = route(request);
  response.headers.insert(response.headers.end(), {{"Cache-Control", "no-store"},
                                                   {"Referrer-Policy", "no-referrer"},
                                                   {"X-Content-Type-Options", "nosniff"},
                                                   {"X-Frame-Options", "DENY"}});
  return response;
}

net::HttpResponse WebSite::route(const net::IncomingRequest& request) const {
  if (!is_own_host(request.host)) {
    return {.status = 403, .body = "Unknown host: use an IP address, localhost, or --listen's.\n"};
  }
  if (!starts_with_secret(request.path + "/", root_)) {
    return {.status = 403, .body = "Wrong token: open the whole address that Unspool printed.\n"};
  }
  if (request.path.size() < root_.size()) return {.status = 307, .headers = {{"Location", root_}}};
  const std::string_view name = std::string_view(request.path).substr(root_.size());
  if (name.empty()) return page();
  if (name == "code") return listing(request);
  return name == "data" ? update(request) : download(name, request);
}

net::HttpResponse WebSite::page() const {
  net::HttpResponse response{.type = "text/html; charset=utf-8"};
  formats::write_served_page(formats::append_to(response.body));
  return response;
}

net::HttpResponse WebSite::update(const net::IncomingRequest& request) const {
  const auto number = [&](const char* key) {
    uint64_t value = 0;
    return absl::SimpleAtoi(field_of(request, key), &value) ? value : 0;
  };
  const auto encode = [&](const Profile& profile, const Status& status) {
    using formats::ViewerMode;
    constexpr std::array kModes{ViewerMode::served, ViewerMode::live, ViewerMode::ended};
    formats::ViewerUpdate update{.mode = kModes[static_cast<size_t>(status.stage)],
                                 .shown = shown_,
                                 .generation = status.generation,
                                 .lasting_samples = status.lasting_samples};
    if (number("generation") == status.generation) {
      update.from = {number("functions"), number("locations"), number("stacks"),
                     number("threads"),   number("contexts"),  number("samples")};
    }
    return formats::encode_for_viewer(profile, update);
  };
  return {.type = "application/gzip", .body = profile_.read(encode)};
}

// The request only picks one of the profile's functions. No part of it becomes a path.
net::HttpResponse WebSite::listing(const net::IncomingRequest& request) const {
  const code::FunctionKey key{field_of(request, "name"), field_of(request, "file"),
                              field_of(request, "object")};
  const auto [subject, generation] =
      profile_.read([&](const Profile& profile, const Status& status) {
        return std::pair(code::FunctionIndex(profile).subject(key), status.generation);
      });
  if (subject.spots.empty()) return {.status = 404, .body = "There is no such function.\n"};
  net::HttpResponse response{.type = "application/json"};
  const formats::ByteSink sink = formats::append_to(response.body);
  formats::JsonWriter json(sink);
  json.open('{').member("generation", generation).key("listing");
  write_for_page(json, key, annotator_->list(subject));
  json.close();
  return response;
}

net::HttpResponse WebSite::download(std::string_view name,
                                    const net::IncomingRequest& request) const {
  const auto all = formats::all_formats();
  const auto format = std::ranges::find_if(all, [&](const formats::Format& candidate) {
    return name == fmt::format("profile{}", candidate.suffix);
  });
  if (format == all.end()) return {.status = 404, .body = "Not found.\n"};

  net::HttpResponse response{.type = "application/octet-stream",
                             .headers = {{"Content-Disposition", "attachment"}}};
  if (format->suffix == ".firefox.json") {
    response.type = "application/json";
    response.headers.emplace_back("Access-Control-Allow-Origin", "https://profiler.firefox.com");
    response.headers.emplace_back("Access-Control-Allow-Private-Network", "true");
  }
  if (request.is_preflight) return response;
  const std::string name_of_event = field_of(request, "event");
  profile_.read([&](const Profile& profile, const Status&) {
    const auto event = std::ranges::find(profile.events, name_of_event, &profile::Event::name);
    if (event != profile.events.end()) {
      format->write(profile, event - profile.events.begin(), formats::append_to(response.body));
    } else if (name_of_event.empty()) {
      format->write(profile, shown_, formats::append_to(response.body));
    } else {
      response = {.status = 404, .body = "There is no such event.\n"};
    }
  });
  return response;
}

}  // namespace unspool::ui
