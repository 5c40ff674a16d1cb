"""Deletes root stores from lowered IR, and asks jl-verify-roots about the results.

This reads the text that opt prints after root placement, and knows nothing of how the checker works.
"""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass

import ir
from support import attempt

_VALUE = re.compile(f"%{ir.NAME}")
_SLOT = re.compile(rf"^  (%{ir.NAME}) = call ptr @julia\.get_gc_frame_slot\(.*, i32 (\d+)\)", re.M)
_STORE = re.compile(rf"  store ptr addrspace\(10\) (%{ir.NAME}), ptr (%{ir.NAME}),")
_LABEL = re.compile(rf"({ir.NAME}):")
_DEFINITION = re.compile(rf"  (%{ir.NAME}) = (.*)")
# These make pointers into an object, or to its data, out of others.
_DERIVES = re.compile(
    r"addrspacecast|bitcast|getelementptr|freeze|select|phi|(insert|extract)(value|element)"
    r"|shufflevector|ptrtoint|inttoptr|add |load (atomic )?ptr( addrspace\(13\))?,"
)
_ACCESSES = re.compile(rf"  (%{ir.NAME} = )?(\w*tail )?(load|store|call|ret|atomicrmw|cmpxchg) ")


@dataclass(frozen=True)
class RootStore:
    line: int
    value: str


class Function:
    def __init__(self, name, text):
        self.name, self.lines = name, text.split("\n")
        mentions = Counter(_VALUE.findall(text))
        # The address of a buffer in the frame has other uses too.
        slots = {address for address, _ in _SLOT.findall(text) if mentions[address] == 2}
        stores = {number: _STORE.match(line) for number, line in enumerate(self.lines)}
        self.root_stores = [
            RootStore(number, store[1])
            for number, store in stores.items()
            if store and store[2] in slots
        ]

    def without(self, line, name=None):
        text = "\n".join(self.lines[:line] + self.lines[line + 1 :])
        return re.sub(rf"@{re.escape(self.name)}(?=[(,])", f"@{name}", text) if name else text

    def needed_stores(self):
        """The root stores that the code visibly depends on.

        Root placement stores only what is live or preserved, right before a safepoint. Such a
        store counts as needed unless:

        - the object is loaded from a global that the compiler made, and so is permanent;
        - the same block also puts it in another slot;
        - no path from the store leads to an access, call or return that has the object, a pointer
          into it or to its data, or an integer made of one.
        """
        definitions, users, labels = {}, defaultdict(list), {}
        blocks = []
        for number, line in enumerate(self.lines):
            if label := _LABEL.match(line):
                labels[f"%{label[1]}"] = number
            blocks.append(number if label else blocks[-1] if blocks else 0)
            if definition := _DEFINITION.match(line):
                definitions[definition[1]] = number
            for value in _VALUE.findall(definition[2] if definition else line):
                users[value].append(number)

        def origin(value):
            """What is left after casts and extractions."""
            text = (
                self.lines[definitions[value]].partition(" = ")[2] if value in definitions else ""
            )
            copies = text.startswith(("addrspacecast", "inttoptr", "ptrtoint", "extract"))
            return (
                origin(source[0]) if copies and (source := _VALUE.search(text)) else (value, text)
            )

        def accesses(value):
            found, derived = set(), [value]
            for name in derived:
                for number in users[name]:
                    made = _DEFINITION.match(self.lines[number])
                    if made and _DERIVES.match(made[2]) and made[1] not in derived:
                        derived.append(made[1])
                    if _ACCESSES.match(self.lines[number]):
                        found.add(number)
            return found - {store.line for store in self.root_stores}

        def reaches(start, targets, barrier):
            seen, pending = set(), [start]
            while pending:
                number = pending.pop()
                if number in targets:
                    return True
                if number not in seen and number != barrier and self.lines[number] not in ("", "}"):
                    seen.add(number)
                    jumps = re.findall(rf"label (%{ir.NAME})", self.lines[number])
                    pending += [number + 1, *(labels[label] for label in jumps)]
            return False

        places = Counter((blocks[s.line], origin(s.value)[0]) for s in self.root_stores)
        needed = []
        for store in self.root_stores:
            source, text = origin(store.value)
            permanent = re.match(r"load .*, ptr (getelementptr|@\"?[+j])", text)
            if not permanent and places[blocks[store.line], source] == 1:
                # A part of an aggregate is extracted just for the store.
                whole = source if "addrspace(10)" in text else store.value
                if reaches(store.line, accesses(whole), definitions.get(whole)):
                    needed.append(store)
        return needed


def functions(module):
    return [Function(name, text) for name, text in ir.functions(module).items()]


def rejected(build, module, options=""):
    """The functions of `module` in which jl-verify-roots misses a root."""
    command = [build.tool("opt"), "-disable-output", f"-passes=jl-verify-roots<{options}>"]
    done = attempt(*command, input=module)
    found = set(re.findall(r"a GC root is missing in function (.*)", done.stderr))
    if done.returncode != bool(found):
        raise AssertionError(f"status {done.returncode}\n{done.stderr[:2000]}")
    return found


def count_rejections(build, module, options):
    """Tries a copy of a function for each of its root stores. `module` has no debug info."""
    mutants, needed = {}, set()
    for function in functions(module):
        # The work grows with the square of a function's size.
        step = 1 + len(function.root_stores) // 16
        wanted = function.needed_stores() if function.root_stores else []
        for store in function.root_stores[::step]:
            name = f"mutant{len(mutants)}"
            mutants[name] = function.without(store.line, name)
            if store in wanted:
                needed.add(name)
    found = rejected(build, "\n".join([module, *mutants.values()]), options)
    return Counter(
        stores=len(mutants),
        rejected=len(found & mutants.keys()),
        needed=len(needed),
        needed_rejected=len(found & needed),
    )
