find_library(LIBIBERTY libiberty.a REQUIRED)
unspool_layer(symbols USES elf LINKS ${LIBIBERTY})
