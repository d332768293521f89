unspool_layer(machine USES unwind LINKS unspool_capstone)
