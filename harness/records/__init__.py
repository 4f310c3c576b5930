"""Named, typed collections in the project's database. They outlive the tools that fill them."""
