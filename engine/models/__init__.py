"""The model interface and its back ends. Only `local` and what it imports need torch."""
