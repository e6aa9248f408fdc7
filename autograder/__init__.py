"""The grading engine. It knows nothing of SVMs: the course supplies exercises and checks."""

SETTINGS = "hingekit.toml"


class UserError(Exception):
    """Something that the person running hingekit can put right. The message says how."""


class Outage(Exception):
    """The machine failed us, so no grade from this run can be relied on."""
