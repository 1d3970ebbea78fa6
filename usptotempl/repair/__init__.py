"""Watches over the kinds of page that a user named or taught: the alarm, and the teachers for self-repair."""

from usptotempl.repair.alarm import Alarm
from usptotempl.repair.memory import Address, Memory
from usptotempl.repair.visit import Visit
from usptotempl.repair.watch import Watch

__all__ = ["Address", "Alarm", "Memory", "Visit", "Watch"]
