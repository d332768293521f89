unspool_layer(triggers USES kernel perf probes LINKS unspool_preload)
