"""Deletes root stores from lowered IR, and asks jl-verify-roots about the results.

This reads the text that opt prints after root placement, and uses nothing of the checker.
"""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass

import ir
from support import attempt

_VALUE = re.compile(f"%{ir.NAME}")
_SLOT = re.compile(rf"^  (%{ir.NAME}) = call ptr @julia\.get_gc_frame_slot\(", re.M)
_STORE = re.compile(rf"  store (?:volatile )?ptr addrspace\(10\) (%{ir.NAME}), ptr (%{ir.NAME}),")
_LABEL = re.compile(rf"({ir.NAME}):")
_DEFINITION = re.compile(rf"  (%{ir.NAME}) = (.*)")
# These make pointers into an object, or to its data, out of others.
_DERIVES = re.compile(
    r"addrspacecast|bitcast|getelementptr|freeze|select|phi|(insert|extract)(value|element)"
    r"|shufflevector|ptrtoint|inttoptr|add |load (atomic )?ptr( addrspace\(13\))?,"
)
_ACCESSES = re.compile(rf"  (%{ir.NAME} = )?(\w*tail )?(load|store|call|ret|atomicrmw|cmpxchg) ")
_CONSTANT_GLOBAL = re.compile(r'load ptr, ptr (getelementptr|@"?[+j])')


@dataclass(frozen=True)
class FrameStore:
    line: int
    value: str
    address: str


class Function:
    def __init__(self, name, text):
        self.name, self.lines = name, text.split("\n")
        slots, mentions = set(_SLOT.findall(text)), Counter(_VALUE.findall(text))
        self.frame_stores = [
            FrameStore(number, *store.groups())
            for number, store in enumerate(map(_STORE.match, self.lines))
            if store and store[2] in slots
        ]
        # The address of a buffer in the frame has other uses too.
        self.root_stores = [store for store in self.frame_stores if mentions[store.address] == 2]

    def without(self, line, name=None):
        text = "\n".join(self.lines[:line] + self.lines[line + 1 :])
        return text.replace(f"@{self.name}(", f"@{name}(", 1) if name else text


class Needs:
    """Tells the root stores that the code of a function depends on.

    Root placement stores an object before a safepoint if it is live there and has no other root,
    or is preserved, and before each store to the stack. Such a store counts as needed unless:

    - the object is the content of a constant global;
    - the same block also puts it elsewhere in the frame;
    - it goes with a store to the stack, which is copied whether or not the object has another
      root, and the object is not a new result of a call;
    - no path from there leads to an access, call or return that has the object, a pointer into it
      or to its data, or an integer made of one.
    """

    def __init__(self, function):
        self._lines = function.lines
        self._definitions, self._users, self._labels, self._blocks = {}, defaultdict(list), {}, []
        block = self._push = 0
        for number, line in enumerate(self._lines):
            if label := _LABEL.match(line):
                block = self._labels[f"%{label[1]}"] = number
            self._blocks.append(block)
            if "@julia.push_gc_frame(" in line:
                self._push = number
            if definition := _DEFINITION.match(line):
                self._definitions[definition[1]] = number
            for value in _VALUE.findall(definition[2] if definition else line):
                self._users[value].append(number)
        self._root_stores = {store.line for store in function.root_stores}
        self._places = Counter(self._place(store) for store in function.frame_stores)

    def _origin(self, value):
        """What is left of `value` without casts and extractions, and its instruction."""
        if value not in self._definitions:
            return value, ""
        text = _DEFINITION.match(self._lines[self._definitions[value]])[2]
        copies = text.startswith(("addrspacecast", "inttoptr", "ptrtoint", "extract"))
        source = copies and _VALUE.search(text)
        return self._origin(source[0]) if source else (value, text)

    def _place(self, store):
        return self._blocks[store.line], self._origin(store.value)[0]

    def _accesses(self, value):
        found, derived = set(), [value]
        for name in derived:
            for number in self._users[name]:
                made = _DEFINITION.match(self._lines[number])
                if made and _DERIVES.match(made[2]) and made[1] not in derived:
                    derived.append(made[1])
                if _ACCESSES.match(self._lines[number]):
                    found.add(number)
        return found - self._root_stores

    def _is_used_after(self, line, value):
        accesses = self._accesses(value)
        seen, pending = {self._definitions.get(value)}, [line]
        while pending:
            number = pending.pop()
            if number in accesses:
                return True
            if number not in seen and self._lines[number] not in ("", "}"):
                seen.add(number)
                jumps = re.findall(rf"label (%{ir.NAME})", self._lines[number])
                pending += [number + 1, *(self._labels[label] for label in jumps)]
        return False

    def __contains__(self, store):
        source, text = self._origin(store.value)
        # Only the slots for stack memory have their addresses computed ahead.
        for_stack = self._definitions[store.address] < self._push
        return (
            not _CONSTANT_GLOBAL.match(text)
            and self._places[self._place(store)] == 1
            and not (for_stack and "call " not in text)
            # A part of an aggregate is extracted just for the store.
            and self._is_used_after(store.line, source if "addrspace(10)" in text else store.value)
        )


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
        stores = function.root_stores
        needs = stores and Needs(function)
        # The work grows with the square of a function's size.
        for store in stores[:: 1 + len(stores) // 16]:
            name = f"mutant{len(mutants)}"
            mutants[name] = function.without(store.line, name)
            if store in needs:
                needed.add(name)
    found = rejected(build, "\n".join([module, *mutants.values()]), options)
    return Counter(
        stores=len(mutants),
        rejected=len(found & mutants.keys()),
        needed=len(needed),
        needed_rejected=len(found & needed),
    )
