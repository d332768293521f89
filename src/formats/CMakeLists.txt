static_libraries(libraries NAMES deflate z)
unspool_layer(formats USES profile LINKS ${libraries})

# Bundles web/src/FILE into the function NAME of formats/web_assets.h.
find_program(ESBUILD esbuild REQUIRED)
file(GLOB web_sources CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/web/src/*")
function(embed_web_asset name file)
  set(script "${PROJECT_SOURCE_DIR}/cmake/embed_web_asset.cmake")
  add_custom_command(
    OUTPUT ${name}.cc
    COMMAND "${CMAKE_COMMAND}" -DESBUILD=${ESBUILD} -DNAME=${name}
            -DSOURCE=${PROJECT_SOURCE_DIR}/web/src/${file} -P "${script}"
    DEPENDS ${web_sources} "${script}"
    VERBATIM)
  target_sources(unspool_formats PRIVATE ${name}.cc)
endfunction()
embed_web_asset(svg_script svg.ts)
embed_web_asset(page_markup page.html)
embed_web_asset(page_script main.ts)
embed_web_asset(page_style page.css)
