# The agent profiles and pushes through include/unspool, as any other program would.
unspool_layer(agent USES api net AVOIDS api capture push stacks trace triggers)
