"""A form of a ref that finds the same element in a forked box: `@e12=button 2/3 Delete`."""

import re
from typing import NamedTuple

from omabox.elements.tree import Node

FORM = re.compile(r"(@e[0-9]{1,12})=(\w+) ([0-9]{1,9})/([0-9]{1,9}) (.*)", re.DOTALL)


class PortableRef(NamedTuple):
    ref: str
    role: str
    occurrence: tuple[int, int]
    name: str

    def __str__(self) -> str:
        return f"{self.ref}={self.role} {self.occurrence[0]}/{self.occurrence[1]} {self.name}"

    @classmethod
    def of(cls, ref: str, node: Node) -> "PortableRef":
        return cls(ref, node.role, node.occurrence or (1, 1), node.name)

    @classmethod
    def parse(cls, target: str) -> "PortableRef | None":
        found = FORM.fullmatch(target)
        return cls(found[1], found[2], (int(found[3]), int(found[4])), found[5]) if found else None

    def fits(self, node: Node) -> bool:
        return (node.role, node.name, node.occurrence) == (self.role, self.name, self.occurrence)
