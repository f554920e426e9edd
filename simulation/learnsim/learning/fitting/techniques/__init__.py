"""Each technique runs a whole turn inside one compiled call."""
