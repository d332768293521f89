static_libraries(libraries PACKAGES libbpf>=1.1)
unspool_layer(kernel USES stacks LINKS ${libraries} unspool_bpf)
