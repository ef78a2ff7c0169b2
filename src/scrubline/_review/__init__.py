"""The review app: a local server, and the page that it serves."""

from scrubline._review.server import serve
from scrubline._review.tasks import analyse_folder

__all__ = ["analyse_folder", "serve"]
