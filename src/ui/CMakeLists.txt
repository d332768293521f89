static_libraries(libraries NAMES ncursesw tinfo)
unspool_layer(ui USES formats net LINKS ${libraries})
