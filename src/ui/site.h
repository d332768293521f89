#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "code/annotator.h"
#include "net/http_server.h"
#include "ui/shared_profile.h"

namespace unspool::ui {

// What `serve` answers. The process is usually root and any local user or web page can reach it, so
// every address holds a random token.
class WebSite {
 public:
  WebSite(const SharedProfile& profile, profile::EventId shown, const net::ListenAddress& address,
          std::shared_ptr<code::Annotator> annotator);

  const std::string& url() const { return url_; }

  net::HttpResponse answer(const net::IncomingRequest& request) const;

 private:
  bool is_own_host(std::string_view host_and_port) const;
  net::HttpResponse route(const net::IncomingRequest& request) const;
  net::HttpResponse page() const;
  net::HttpResponse update(const net::IncomingRequest& request) const;
  net::HttpResponse listing(const net::IncomingRequest& request) const;
  net::HttpResponse download(std::string_view name, const net::IncomingRequest& request) const;

  const SharedProfile& profile_;
  profile::EventId shown_;
  std::shared_ptr<code::Annotator> annotator_;
  std::string host_;
  std::string root_;  // "/TOKEN/"
  std::string url_;
};

}  // namespace unspool::ui
