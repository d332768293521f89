unspool_layer(target USES probes process)
