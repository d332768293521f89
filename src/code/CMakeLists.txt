static_libraries(libraries NAMES md)
unspool_layer(code USES formats machine process symbols LINKS ${libraries})
