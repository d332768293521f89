# Only libcurl's headers: the library is loaded on first use.
find_path(CURL_INCLUDE_DIR curl/curl.h REQUIRED)
static_libraries(libraries NAMES md)
unspool_layer(agent USES api ui LINKS ${libraries})
