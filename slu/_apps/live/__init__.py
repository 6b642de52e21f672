"""Microphones, streams of commands, and recording examples by voice."""
