unspool_layer(triggers USES kernel perf probes)
