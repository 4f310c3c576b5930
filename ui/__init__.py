"""The Qt front: window, conversation, canvas, dialogs and tray."""
