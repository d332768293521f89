find_library(LIBIBERTY libiberty.a REQUIRED)
unspool_layer(symbols USES unwind LINKS ${LIBIBERTY})
