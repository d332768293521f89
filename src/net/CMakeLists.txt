# Only libcurl's headers: the library is loaded on first use.
find_path(CURL_INCLUDE_DIR curl/curl.h REQUIRED)
static_libraries(libraries NAMES event_extra event_core)
unspool_layer(net USES formats LINKS ${libraries} ${CMAKE_DL_LIBS})
