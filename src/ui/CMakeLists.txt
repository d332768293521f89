# Linked in, because each shared library costs every start-up.
find_library(LIBEVENT_CORE libevent_core.a REQUIRED)
find_library(LIBEVENT_EXTRA libevent_extra.a REQUIRED)
find_library(LIBNCURSES libncursesw.a REQUIRED)
find_library(LIBTINFO libtinfo.a REQUIRED)
unspool_layer(ui USES formats LINKS ${LIBEVENT_EXTRA} ${LIBEVENT_CORE} ${LIBNCURSES} ${LIBTINFO}
                                    ${CMAKE_DL_LIBS})
