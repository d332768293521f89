unspool_layer(trace USES capture formats)
