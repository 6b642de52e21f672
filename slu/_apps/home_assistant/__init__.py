"""Talking to a running Home Assistant, and to the supervisor that runs its add-ons."""
