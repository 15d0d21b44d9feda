"""Finding sessions by a description: query -> ranking -> a choice, or a question back."""
