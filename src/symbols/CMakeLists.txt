static_libraries(libraries PACKAGES libbpf>=1.1 NAMES iberty)
unspool_layer(symbols USES unwind LINKS ${libraries})
