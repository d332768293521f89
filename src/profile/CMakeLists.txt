# Static, since each shared library adds to the start-up of every command.
pkg_check_modules(re2 REQUIRED re2)
find_library(LIBRE2 NAMES libre2.a re2 REQUIRED)
list(REMOVE_ITEM re2_STATIC_LIBRARIES re2)
unspool_layer(profile USES symbols LINKS ${LIBRE2} ${re2_STATIC_LIBRARIES})
