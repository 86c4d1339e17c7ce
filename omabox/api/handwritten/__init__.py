"""The methods of a box that have work of their own to do. Each loads what it needs only when it is called."""

import os

AnyPath = str | os.PathLike[str]
