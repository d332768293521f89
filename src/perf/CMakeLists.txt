unspool_layer(perf USES stacks target)
