unspool_layer(profile USES symbols)
