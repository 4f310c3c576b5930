"""A project that is open: its session, with every feature installed."""

from ...harness import features
from ...harness.host import Options
from ...harness.mcp.entry import Entry
from ...harness.mcp.servers import Servers
from ...harness.registry import Domain
from ...harness.session import Session
from ..settings.schema import McpServerSettings, Settings
from .agents import Agents
from .chat import Chat


class Opened:
    def __init__(self, session: Session, agents: Agents) -> None:
        self.session = session
        self.canvas, self.tools = features.install(session)
        self.jobs = agents.install(session)
        self.direct = agents.direct_model(session)
        self._servers = Servers(session)

    def configure(self, settings: Settings, chat: Chat, *, direct: bool) -> None:
        domains = (Domain(name, d.description, d.patterns, d.tools) for name, d in settings.domains.items())
        web = settings.web
        options = Options(
            settings.model.steps,
            tuple(domains),
            web.searxng,
            web.allow_hosts,
            chat.measure,
            settings.memory.instructions,
        )
        self.session.configure(options, self.direct if direct else chat)
        self._servers.apply([_entry(name, server) for name, server in settings.mcp_servers.items()])


def _entry(name: str, server: McpServerSettings) -> Entry:
    command = (server.command, *server.args) if server.command else ()
    return Entry(
        name,
        command,
        server.env,
        server.url,
        server.headers,
        server.description,
        server.patterns,
        server.examples,
    )
