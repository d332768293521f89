unspool_layer(push USES store)
