"""Deferred tool loading: which registered tools the next request carries."""

import re
from collections.abc import Iterable
from dataclasses import replace

from ..events import DomainsChanged, Emit, Notice
from ..registry import Domain, Registry
from ..text import shorten
from ..tool import Call, Result, Tool, ToolError, parameters

# A fixed order keeps the start of the prompt byte-stable, so that prefix caches hit.
LEAN = ("read_file", "write_file", "edit_file", "list_files", "show", "enable_toolbox")
# A request stands at the start or the end of a long paste.
MATCHED_CHARACTERS = 4000


class Toolbox:
    def __init__(self, registry: Registry, emit: Emit) -> None:
        self._registry = registry
        self._emit = emit
        self._active: list[str] = []
        self._brought: list[str] = []
        self._remembered: list[str] = []
        self.user_domains: tuple[Domain, ...] = ()
        """From the settings. One that shares a name with a registered domain extends it."""
        registry.add_tool(
            Tool(
                "enable_toolbox",
                "Load more tools, only when one you need is missing. Domains:",
                parameters(domain="string"),
                self._enable,
                read_only=True,
                label="Open the {domain} toolbox",
            )
        )

    @property
    def domains(self) -> dict[str, Domain]:
        domains = dict(self._registry.domains)
        for own in self.user_domains:
            base = domains.get(own.name, Domain(own.name, own.description))
            domains[own.name] = replace(
                base, patterns=base.patterns + own.patterns, tools=base.tools + own.tools
            )
        return domains

    def matching(self, words: str) -> list[str]:
        """The domains that these words call for."""
        words = shorten(words, MATCHED_CHARACTERS).replace("’", "'")
        return [
            domain.name
            for domain in self.domains.values()
            if any(re.search(pattern, words, re.IGNORECASE) for pattern in domain.patterns)
        ]

    async def prepare_for(self, words: str) -> list[list[str]]:
        """Activate what the words call for, and what the model enabled for the previous prompt.

        Returns the tools that this brought, in their groups.
        """
        remembered, self._remembered = self._remembered, []
        groups = [await self.open_for_words(name) for name in (*remembered, *self.matching(words))]
        for domain in self.domains.values():
            if domain.select:
                groups.append(list(domain.select(words)))
                self.bring(groups[-1])
        return list(filter(None, groups))

    async def open_for_words(self, name: str) -> list[str]:
        """Activate a domain that nobody asked for by name, and return its tools."""
        try:
            await self.activate(name)
        except ToolError as error:
            self._emit(Notice("toolbox", str(error)))
            return []
        return self._members(self.domains[name])

    async def activate(self, name: str) -> None:
        domain = self.domains.get(name)
        if domain is None:
            raise ToolError(f"There is no domain {name!r}. The domains are: {', '.join(self.domains)}.")
        if domain.load:
            await domain.load()
        if name not in self._active:
            self._active.append(name)
            self._emit(DomainsChanged(tuple(self._active)))

    def bring(self, tools: Iterable[str]) -> None:
        """Offer single tools for the rest of this run."""
        self._brought.extend(tools)

    def offered(self) -> list[Tool]:
        """The tools for the next request, read afresh from the registry."""
        registered, domains = self._registry.tools, self.domains
        names = [*LEAN, *(tool.name for tool in registered.values() if tool.domain is None)]
        for domain in (domains[name] for name in self._active if name in domains):
            names += self._members(domain)
        tools = (registered.get(name) for name in dict.fromkeys(names + self._brought))
        return [self._with_domains(tool, domains) for tool in tools if tool and not tool.hidden]

    def end_run(self) -> None:
        self._brought = []
        if self._active:
            self._active = []
            self._emit(DomainsChanged(()))

    def start_from(self, enabled: Iterable[str]) -> None:
        """For another conversation, in which the model last enabled these domains."""
        self._remembered = [name for name in enabled if name in self.domains]
        self.end_run()

    def _members(self, domain: Domain) -> list[str]:
        tools = self._registry.tools
        own = [] if domain.select else [tool.name for tool in tools.values() if tool.domain == domain.name]
        return [name for name in (*own, *domain.tools) if name in tools and not tools[name].hidden]

    def _with_domains(self, tool: Tool, domains: dict[str, Domain]) -> Tool:
        if tool.name != "enable_toolbox":
            return tool
        listed = (f"{d.name} ({d.description})" if d.description else d.name for d in domains.values())
        return replace(tool, description=f"{tool.description} {', '.join(listed)}.")

    async def _enable(self, call: Call) -> Result:
        name = call.arguments["domain"].strip()
        await self.activate(name)
        self._remembered.append(name)
        names = ", ".join(self._members(self.domains[name])) or "nothing"
        return Result(f"Now available: {names}.", label=f"Opened the {name} toolbox")
