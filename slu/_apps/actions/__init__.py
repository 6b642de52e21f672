"""What is done when a command is understood: a program, a webhook or an MQTT message."""
