static_libraries(libraries NAMES re2)
unspool_layer(profile USES symbols LINKS ${libraries})
