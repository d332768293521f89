pkg_check_modules(libelf REQUIRED IMPORTED_TARGET GLOBAL libelf)
pkg_check_modules(libzstd REQUIRED IMPORTED_TARGET GLOBAL libzstd)
find_package(ZLIB REQUIRED GLOBAL)
# Linked in, because each shared library costs every start-up.
find_library(LIBDEFLATE libdeflate.a REQUIRED)
find_library(LIBLZMA lzma REQUIRED)
unspool_layer(elf USES base LINKS PkgConfig::libelf PkgConfig::libzstd ZLIB::ZLIB ${LIBDEFLATE}
                                  ${LIBLZMA} ${CMAKE_DL_LIBS})
