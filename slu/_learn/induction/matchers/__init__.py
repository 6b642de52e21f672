"""The three ways to compare a form with an utterance: as words, as phone strings and as sound."""
