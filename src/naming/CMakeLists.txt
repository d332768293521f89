unspool_layer(naming USES stacks symbols)
