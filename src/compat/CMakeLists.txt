unspool_layer(compat)
