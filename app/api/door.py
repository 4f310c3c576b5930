"""The running app's server, with every route."""

from typing import TYPE_CHECKING

from .harnesses import harness_routes
from .routes import routes
from .server import ApiServer

if TYPE_CHECKING:
    from ..application import Application


def open_door(app: "Application") -> ApiServer:
    lender = app.assembly.lender
    server = ApiServer([*routes(app), *harness_routes(app.assembly.agents.inventory)], lender)
    lender.url = server.lent_url
    return server
