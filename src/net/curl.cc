#include "net/curl.h"

#include <dlfcn.h>

#include "base/error.h"

namespace unspool::net {
namespace {

// It is never unloaded: the exit handlers of its own libraries stay registered.
Curl load() {
  void* library = dlopen("libcurl.so.4", RTLD_LAZY | RTLD_LOCAL);
  if (library == nullptr) library = dlopen("libcurl-gnutls.so.4", RTLD_LAZY | RTLD_LOCAL);
  const auto find = [&](const char* name) {
    if (void* function = library != nullptr ? dlsym(library, name) : nullptr) return function;
    throw Error(ErrorKind::unsupported, "sending over the network needs libcurl.so.4")
        .with_remedy("install it (package libcurl4), or use --dir");
  };
#define UNSPOOL_FIND(name) reinterpret_cast<decltype(&curl_##name)>(find("curl_" #name))
  if (UNSPOOL_FIND(global_init)(CURL_GLOBAL_DEFAULT) != CURLE_OK) {
    throw Error(ErrorKind::system, "libcurl did not start");
  }
  return {UNSPOOL_FIND(easy_init),     UNSPOOL_FIND(easy_cleanup), UNSPOOL_FIND(easy_reset),
          UNSPOOL_FIND(easy_setopt),   UNSPOOL_FIND(easy_perform), UNSPOOL_FIND(easy_getinfo),
          UNSPOOL_FIND(easy_strerror), UNSPOOL_FIND(slist_append), UNSPOOL_FIND(slist_free_all),
          UNSPOOL_FIND(getdate)};
#undef UNSPOOL_FIND
}

}  // namespace

const Curl& curl() {
  static const Curl kFunctions = load();
  return kFunctions;
}

}  // namespace unspool::net
