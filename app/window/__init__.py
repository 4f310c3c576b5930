"""The Qt front: what joins the widgets of `ui` to the assistant."""
