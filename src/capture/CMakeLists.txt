unspool_layer(capture USES triggers)
