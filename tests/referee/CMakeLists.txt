pkg_check_modules(libdw_referee REQUIRED IMPORTED_TARGET libdw)
add_executable(referee main.cc tracee.cc truth.cc ../unit/unwind/kernel_walk.cc)
target_include_directories(referee PRIVATE ../unit)
target_link_libraries(referee PRIVATE unspool_unwind PkgConfig::libdw_referee)
