static_libraries(libraries PACKAGES re2)
unspool_layer(profile USES symbols LINKS ${libraries})
