"""Ways that things are built, by subject. Each takes a `Maker`; Y is up and +Z the front."""
