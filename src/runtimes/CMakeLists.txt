static_libraries(libraries NAMES deflate)
unspool_layer(runtimes USES process profile unwind LINKS ${libraries} unspool_capstone)
