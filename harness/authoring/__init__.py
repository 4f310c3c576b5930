"""Tools that the model writes as data, the records that they keep, and the decisions about both."""
