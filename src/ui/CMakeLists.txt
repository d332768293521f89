static_libraries(libraries NAMES event_extra event_core ncursesw tinfo)
unspool_layer(ui USES formats LINKS ${libraries})
