"""Money, aging, matching and findings. Pure: no I/O and no clock."""
