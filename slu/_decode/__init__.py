"""Second-pass decoders, confidence and the semantic parser."""
