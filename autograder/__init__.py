"""The grading engine. It knows nothing of SVMs: the course supplies exercises and checks."""


class UserError(Exception):
    """Something that the person running hingekit can put right. The message says how."""
