#pragma once

#include <filesystem>
#include <future>
#include <span>
#include <string>
#include <thread>

#include "base/log.h"
#include "net/http_server.h"
#include "store/symbol_store.h"

namespace unspool::store {

// Offers a store by the debuginfod protocol, and by devfiler's. It is for one thread.
class SymbolSite {
 public:
  SymbolSite(SymbolStore store, Log& log) : store_(std::move(store)), log_(log) {}

  net::HttpResponse answer(const net::IncomingRequest& request);

 private:
  net::HttpResponse answer_debuginfod(std::span<const std::string> steps) const;
  net::HttpResponse answer_devfiler(const std::string& id, const std::string& name);
  bool make_ranges(const std::filesystem::path& home);

  SymbolStore store_;
  Log& log_;
  std::future<void> ranges_made_;
  std::jthread ranges_maker_;
};

}  // namespace unspool::store
