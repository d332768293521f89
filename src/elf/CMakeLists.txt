pkg_check_modules(libelf REQUIRED IMPORTED_TARGET GLOBAL libelf)
pkg_check_modules(libzstd REQUIRED IMPORTED_TARGET GLOBAL libzstd)
find_package(ZLIB REQUIRED GLOBAL)
unspool_layer(elf USES base LINKS PkgConfig::libelf PkgConfig::libzstd ZLIB::ZLIB)
