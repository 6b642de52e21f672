"""One page that shows what a model learned and where it goes wrong."""
