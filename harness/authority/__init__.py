"""Who may do what: the gate, the questions that it asks and the reading of their answers."""
