unspool_layer(agent USES api net)
