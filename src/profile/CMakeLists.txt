static_libraries(libraries NAMES re2)
unspool_layer(profile USES base LINKS ${libraries})
