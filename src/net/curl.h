#pragma once

#include <curl/curl.h>

namespace unspool::net {

// The functions of libcurl that we use. It is loaded on first use, because it brings in some thirty
// other libraries that local work has no need of.
struct Curl {
  decltype(&curl_easy_init) easy_init;
  decltype(&curl_easy_cleanup) easy_cleanup;
  decltype(&curl_easy_reset) easy_reset;
  decltype(&curl_easy_setopt) easy_setopt;
  decltype(&curl_easy_perform) easy_perform;
  decltype(&curl_easy_getinfo) easy_getinfo;
  decltype(&curl_easy_strerror) easy_strerror;
  decltype(&curl_slist_append) slist_append;
  decltype(&curl_slist_free_all) slist_free_all;
  decltype(&curl_getdate) getdate;
};

// Throws if it is not installed.
const Curl& curl();

}  // namespace unspool::net
