"""The word model: Whisper's decoder, held to the grammar's graph."""
