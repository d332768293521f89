# Run with -P. Writes NAME.cc, whose function NAME returns SOURCE: bundled by ESBUILD, unless it is
# markup.
if(SOURCE MATCHES "\\.html$")
  file(READ "${SOURCE}" text)
else()
  execute_process(COMMAND "${ESBUILD}" "${SOURCE}" --bundle --minify --target=es2022
                          --log-level=warning
                  OUTPUT_VARIABLE text COMMAND_ERROR_IS_FATAL ANY)
endif()
file(WRITE "${NAME}.cc" "#include \"formats/web_assets.h\"
std::string_view unspool::formats::${NAME}() { return R\"asset(${text})asset\"; }
")
