# unspool_layer(NAME [USES layer...] [AVOIDS layer...] [LINKS library...] [EXCLUDE file...])
#
# Makes the current folder the static library unspool_NAME. It may include headers of the layers in
# USES and of those that they use, but for those in AVOIDS. Any other project include stops the
# configure step.
function(unspool_layer name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "USES;AVOIDS;LINKS;EXCLUDE")
  file(GLOB_RECURSE files CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" *.cc *.h)
  list(REMOVE_ITEM files ${arg_EXCLUDE} "")
  add_library(unspool_${name} STATIC ${files})
  target_include_directories(unspool_${name} PUBLIC "${PROJECT_SOURCE_DIR}/src")
  target_link_libraries(unspool_${name} PUBLIC ${arg_LINKS})

  set(visible ${name})
  foreach(layer IN LISTS arg_USES)
    get_target_property(inherited unspool_${layer} UNSPOOL_VISIBLE_LAYERS)
    list(APPEND visible ${inherited})
    target_link_libraries(unspool_${name} PUBLIC unspool_${layer})
  endforeach()
  list(REMOVE_DUPLICATES visible)
  list(REMOVE_ITEM visible ${arg_AVOIDS} "")
  set_target_properties(unspool_${name} PROPERTIES UNSPOOL_VISIBLE_LAYERS "${visible}")

  foreach(file IN LISTS files)
    file(STRINGS "${file}" includes REGEX "^#include \"[a-z]+/")
    foreach(line IN LISTS includes)
      string(REGEX REPLACE "^#include \"([a-z]+)/.*" "\\1" layer "${line}")
      if(IS_DIRECTORY "${PROJECT_SOURCE_DIR}/src/${layer}" AND NOT layer IN_LIST visible)
        message(FATAL_ERROR "src/${name}/${file} includes from ${layer}/, which it does not use")
      endif()
    endforeach()
  endforeach()
endfunction()
