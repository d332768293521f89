# Two components: `unspool` is the binary and its manual, and `dev` is the library.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

set(UNSPOOL_HOST_BINARY "$<TARGET_FILE:unspool>" CACHE STRING
    "An unspool that runs on this machine, to print the man page when cross-compiling")

function(install_generated what name folder)
  set(file "${PROJECT_BINARY_DIR}/generated/${name}")
  add_custom_command(OUTPUT "${file}" COMMAND "${UNSPOOL_HOST_BINARY}" generate ${what} > "${file}"
                     DEPENDS unspool VERBATIM)
  add_custom_target(generate_${what} ALL DEPENDS "${file}")
  install(FILES "${file}" DESTINATION "${CMAKE_INSTALL_DATADIR}/${folder}" COMPONENT unspool)
endfunction()

file(MAKE_DIRECTORY "${PROJECT_BINARY_DIR}/generated")
install(TARGETS unspool COMPONENT unspool)
install_generated(man unspool.1 man/man1)
install_generated(bash unspool bash-completion/completions)
install_generated(zsh _unspool zsh/vendor-completions)
install_generated(fish unspool.fish fish/vendor_completions.d)
install(FILES README.md CHANGELOG.md LICENSE TYPE DOC COMPONENT unspool)
install(DIRECTORY docs deploy TYPE DOC COMPONENT unspool)

configure_package_config_file(cmake/unspool-config.cmake.in unspool-config.cmake
                              INSTALL_DESTINATION lib/cmake/unspool)
write_basic_package_version_file(unspool-config-version.cmake COMPATIBILITY AnyNewerVersion)
configure_file(cmake/unspool.pc.in unspool.pc @ONLY)
install(DIRECTORY include/unspool DESTINATION include COMPONENT dev)
install(FILES "${PROJECT_BINARY_DIR}/libunspool.a" DESTINATION lib COMPONENT dev)
install(FILES "${PROJECT_BINARY_DIR}/unspool.pc" DESTINATION lib/pkgconfig COMPONENT dev)
install(FILES "${PROJECT_BINARY_DIR}/unspool-config.cmake"
              "${PROJECT_BINARY_DIR}/unspool-config-version.cmake"
        DESTINATION lib/cmake/unspool COMPONENT dev)

if(CMAKE_SYSTEM_PROCESSOR MATCHES "aarch64|arm64")
  set(CPACK_DEBIAN_PACKAGE_ARCHITECTURE arm64)
else()
  set(CPACK_DEBIAN_PACKAGE_ARCHITECTURE amd64)
endif()
# The binary needs a glibc as new as the one that it was linked with.
execute_process(COMMAND getconf GNU_LIBC_VERSION OUTPUT_VARIABLE glibc)
string(REGEX MATCH "[0-9.]+" glibc "${glibc}")

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_DIRECTORY "${PROJECT_SOURCE_DIR}/build/packages")
set(CPACK_PACKAGE_FILE_NAME "unspool-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR}")
set(CPACK_PACKAGE_CONTACT "The Unspool maintainers")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "eBPF profiler and tracer with whole stacks")
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_UNSPOOL_PACKAGE_NAME unspool)
set(CPACK_DEBIAN_UNSPOOL_DESCRIPTION
    "Shows where unmodified programs spend CPU time, wait and allocate.")
set(CPACK_DEBIAN_UNSPOOL_PACKAGE_DEPENDS "libc6 (>= ${glibc})")
set(CPACK_DEBIAN_UNSPOOL_PACKAGE_RECOMMENDS "libcurl4, libdebuginfod1, ncurses-base")
set(CPACK_DEBIAN_DEV_PACKAGE_NAME libunspool-dev)
set(CPACK_DEBIAN_DEV_DESCRIPTION "The C++ library and its headers.")
include(CPack)
