unspool_layer(runtimes USES process profile unwind)
