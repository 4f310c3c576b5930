"""The running app's server, with every route."""

from typing import TYPE_CHECKING

from .harnesses import harness_routes
from .relay import relay_route
from .routes import routes
from .server import ApiServer

if TYPE_CHECKING:
    from ..running import Application


def open_door(app: "Application") -> ApiServer:
    lender = app.assembly.lender
    relay = relay_route(lambda: app.session)
    server = ApiServer([*routes(app), *harness_routes(app.assembly.agents.inventory), relay], lender)
    lender.url = server.lent_url
    return server
