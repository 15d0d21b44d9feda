"""Skills: drafted from sessions or added, kept with their history, and published to the agents."""
