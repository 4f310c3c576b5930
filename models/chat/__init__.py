"""Chat models behind an address: any OpenAI-compatible server, and Anthropic."""
