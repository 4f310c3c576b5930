from datetime import date, timedelta

import pytest

from tests.support.session import Bench
from voicebox_desktop.harness.phrases.asking import bare
from voicebox_desktop.harness.records.store import Collections

TABLES = {
    "spending.csv": """Date,Category,Shop,Amount
2024-01-05,Groceries,Aldi,$40.00
2024-01-20,Rent,Landlord,$900.00
2024-02-03,groceries,Market,$25.50
2024-02-14,Eating out,Bistro,$60.00
2024-03-02,Groceries,Aldi,$34.50
2024-03-09,Transport,Railway,$12.00
""",
    "sales.csv": """Order ID,Day,Region,Rep,Product,Units,Revenue
101,2023-11-02,North,Ana Ruiz,Widget,10,50
102,2023-11-20,South,Bob Lee,Gadget,2,300
103,2023-12-05,North,Bob Lee,Widget,20,100
104,2023-12-19,West,Ana Ruiz,Gadget,1,150
""",
    "staff.csv": """Name,Department,Salary,Age,Ext,Birthday
Marta Diaz,Engineering,72000,41,214,1983-10-01
May Wong,IT,55000,35,118,1989-05-10
Hugo Berg,Engineering,81000,52,220,1972-10-30
""",
    "inventory.csv": "Item,Quantity,Price,Location\nBolts,120,0.10,Shelf A\nHammer,3,12.99,Shelf B\n",
    "invoices.csv": "Invoice,Client,Total,Paid\nA1,Quill,1200,yes\nA2,Birch,800,no\nA3,Quill,450,no\n",
}


class Desk(Bench):
    """Words go to the tools' own readers, whatever routing would make of them."""

    def write(self, files):
        for name, text in files.items():
            (self.workspace / name).write_text(text, "utf-8")

    def track(self, name, fields, *rows):
        """Each row starts with how many days ago it was."""
        collection = Collections(self.db, self.session.project).create(name, {"date": "date", **fields})
        for ago, *values in rows:
            day = str(date.today() - timedelta(ago))
            collection.put(collection.new_id(), dict(zip(collection.fields, [day, *values], strict=True)))

    def hearing(self, tool):
        return self.session.registry.tools[tool].hearing

    async def read(self, words, tool="ask_table"):
        return await self.hearing(tool).read(bare(words))

    async def ask(self, words, *fragments, tool="ask_table"):
        arguments = await self.read(words, tool)
        for fragment in fragments:
            arguments = await self.hearing(tool).amend(arguments, fragment)
        result = await self.call(tool, **arguments)
        return result.spoken or result.output


@pytest.fixture
async def empty(tmp_path):
    async with Desk(tmp_path) as desk:
        yield desk


@pytest.fixture
def desk(empty):
    empty.write(TABLES)
    return empty
