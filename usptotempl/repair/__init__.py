"""Self-repair, of records by their true values and of taught fields by remembered ones; and the alarm."""

from usptotempl.repair.address import Address
from usptotempl.repair.alarm import Alarm
from usptotempl.repair.evidence import Visit
from usptotempl.repair.kind_counts import FirstMemory
from usptotempl.repair.memory import Memory
from usptotempl.repair.record_repair import FEWEST_PAGES, Repair, needed_repairs
from usptotempl.repair.suspects import Drift
from usptotempl.repair.watch import Watch

__all__ = [
    "FEWEST_PAGES",
    "Address",
    "Alarm",
    "Drift",
    "FirstMemory",
    "Memory",
    "Repair",
    "Visit",
    "Watch",
    "needed_repairs",
]
