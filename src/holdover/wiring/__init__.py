"""Installing, removing and examining each agent's wiring, as its `install` module declares it."""
