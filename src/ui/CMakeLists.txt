static_libraries(libraries NAMES ncursesw tinfo)
unspool_layer(ui USES code net LINKS ${libraries})
