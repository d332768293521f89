unspool_layer(runtimes USES process unwind)
