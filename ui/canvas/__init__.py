"""The right-hand pane, and a view for each kind of artefact."""
