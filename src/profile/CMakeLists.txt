unspool_layer(profile USES base elf)
