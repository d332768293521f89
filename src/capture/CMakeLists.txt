static_libraries(libraries PACKAGES libbpf>=1.1)
unspool_layer(capture USES probes process profile runtimes unwind LINKS ${libraries} unspool_bpf)
