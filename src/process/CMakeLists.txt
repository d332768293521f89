unspool_layer(process USES elf)
