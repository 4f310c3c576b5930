"""The push-to-talk key, heard while another program has the focus."""
