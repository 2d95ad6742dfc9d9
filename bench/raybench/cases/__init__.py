"""The cases: scenes that every renderer reads alike."""
