#pragma once

#include <string>
#include <string_view>

#include "ui/http_server.h"
#include "ui/shared_profile.h"

namespace unspool::ui {

// What `serve` answers. The process is usually root and any local user or web page can reach it, so
// every address holds a random token.
class Site {
 public:
  Site(const SharedProfile& profile, profile::EventId shown, const ListenAddress& address);

  const std::string& url() const { return url_; }

  HttpResponse answer(const HttpRequest& request) const;

 private:
  bool is_own_host(std::string_view host_and_port) const;
  HttpResponse route(const HttpRequest& request) const;
  HttpResponse page() const;
  HttpResponse update(const HttpRequest& request) const;
  HttpResponse download(std::string_view name, const HttpRequest& request) const;

  const SharedProfile& profile_;
  profile::EventId shown_;
  std::string host_;
  std::string root_;  // "/TOKEN/"
  std::string url_;
};

}  // namespace unspool::ui
