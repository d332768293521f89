unspool_layer(stacks USES process profile runtimes unwind)
