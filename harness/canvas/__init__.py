"""The canvas: artefacts, their versions, and the tools that run in their pages."""
