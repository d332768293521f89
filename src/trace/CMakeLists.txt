unspool_layer(trace USES formats naming triggers)
