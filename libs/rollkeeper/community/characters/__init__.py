"""Files of lasting characters, for any campaign. `files` is the way in."""
