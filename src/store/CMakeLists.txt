static_libraries(libraries NAMES md)
unspool_layer(store USES net symbols LINKS ${libraries})
