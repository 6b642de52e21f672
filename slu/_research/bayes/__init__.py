"""The word learners M-WO and M-B of Sadeghi and Scheutz (2018)."""
