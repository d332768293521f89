pkg_check_modules(libbpf REQUIRED IMPORTED_TARGET GLOBAL libbpf>=1.1)
unspool_layer(capture USES probes process profile unwind LINKS PkgConfig::libbpf unspool_bpf)
