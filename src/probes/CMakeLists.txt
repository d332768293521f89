static_libraries(libraries NAMES bpf dw elf re2)
unspool_layer(probes USES machine symbols LINKS ${libraries})

# The system calls' names, from the headers of the machine that we build for.
file(WRITE "${CMAKE_CURRENT_BINARY_DIR}/system_calls.c" "#include <sys/syscall.h>\n")
if(CMAKE_C_COMPILER_TARGET)
  set(target "--target=${CMAKE_C_COMPILER_TARGET}")
endif()
if(CMAKE_SYSROOT)
  set(sysroot "--sysroot=${CMAKE_SYSROOT}")
endif()
execute_process(COMMAND "${CMAKE_C_COMPILER}" ${target} ${sysroot} -E -dM system_calls.c
                WORKING_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}"
                OUTPUT_VARIABLE macros COMMAND_ERROR_IS_FATAL ANY)
string(REGEX MATCHALL "define __NR_[a-z0-9_]+" calls "${macros}")
list(FILTER calls EXCLUDE REGEX "__NR_(syscalls|arch_specific_syscall)$")
list(TRANSFORM calls REPLACE "define __NR_(.*)" "{\"\\1\", __NR_\\1},\n")
list(JOIN calls "" rows)
file(CONFIGURE OUTPUT system_call_numbers.inc CONTENT "${rows}")
target_include_directories(unspool_probes PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
