static_libraries(libraries NAMES iberty)
unspool_layer(symbols USES unwind LINKS ${libraries})
