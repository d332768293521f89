static_libraries(libraries NAMES deflate lzma z zstd)
unspool_layer(elf USES base LINKS ${libraries} ${CMAKE_DL_LIBS})
