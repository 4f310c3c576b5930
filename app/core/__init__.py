"""What every front shares: the conversation, projects, the chat model and the coding agents."""
