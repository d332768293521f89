unspool_layer(unwind USES elf)
# For "bpf/abi.h" and "bpf/step.h".
target_include_directories(unspool_unwind PUBLIC "${PROJECT_SOURCE_DIR}")
