"""Lists that people keep as plain files: shopping, things to do, packing."""
