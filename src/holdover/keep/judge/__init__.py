"""One bounded call to the model in `[keep] model`, which gives a session's memories, note and skill."""
