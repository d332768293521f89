set(named "${CMAKE_CURRENT_BINARY_DIR}/named")
set(named_source "${PROJECT_SOURCE_DIR}/tests/programs/named.cc")
add_custom_command(
  OUTPUT "${named}" "${named}-stripped"
  COMMAND "${CMAKE_CXX_COMPILER}" -O2 -g -Wl,--build-id,-rpath=/opt/shop/lib "${named_source}"
          -o "${named}"
  COMMAND "${CMAKE_STRIP}" "${named}" -o "${named}-stripped"
  DEPENDS "${named_source}"
  VERBATIM)
target_sources(symbols_test PRIVATE "${named}")
target_compile_definitions(symbols_test PRIVATE NAMED_PROGRAM="${named}"
                                                NAMED_STRIPPED="${named}-stripped")
