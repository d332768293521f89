static_libraries(libraries NAMES zstd)
unspool_layer(import USES formats naming LINKS ${libraries})
