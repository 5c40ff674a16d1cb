"""Writes a function with assignable variables, and puts it into SSA form."""

import re
from dataclasses import dataclass, field


@dataclass
class Block:
    name: str
    lines: list = field(default_factory=list)
    # One for each edge.
    predecessors: list = field(default_factory=list)
    values: dict = field(default_factory=dict)


class Builder:
    """`variables` maps a name to its type, and to a function that emits its first value."""

    def __init__(self, variables):
        self._variables = variables
        self._count = 0
        self._unresolved = []
        self._made = {}
        self.prologue = self.block = Block("top")
        self._blocks = [self.prologue]
        self._start = self.block = self.new_block()
        self._start.predecessors.append(self.prologue)

    def new_block(self):
        self._blocks.append(Block(f"L{len(self._blocks)}"))
        return self._blocks[-1]

    def do(self, instruction):
        self.block.lines.append(instruction)

    def let(self, instruction):
        self._count += 1
        self.do(f"%t{self._count} = {instruction}")
        return f"%t{self._count}"

    def once(self, key, make):
        """What `make` returns, which is called only once and emits into the entry block."""
        if key not in self._made:
            current, self.block = self.block, self.prologue
            self._made[key] = make()
            self.block = current
        return self._made[key]

    def end(self, terminator, *successors):
        self.do(terminator)
        for successor in successors:
            successor.predecessors.append(self.block)

    def jump(self, target):
        self.end(f"br label %{target.name}", target)

    def branch(self, condition, yes, no, suffix=""):
        self.end(f"br i1 {condition}, label %{yes.name}, label %{no.name}{suffix}", yes, no)

    def new_variable(self, type_):
        name = f"k{len(self._variables)}"
        self._variables[name] = (type_, lambda: "poison")
        return name

    def __setitem__(self, variable, value):
        self.block.values[variable] = value

    def __getitem__(self, variable):
        return self._read(self.block, variable)

    def _read(self, block, variable):
        if variable not in block.values:
            if block.predecessors or block is self.block:
                block.values[variable] = f"%{variable}.{block.name}"
                self._unresolved.append((block, variable))
            else:
                block.values[variable] = self.once(variable, self._variables[variable][1])
        return block.values[variable]

    def _place_phis(self):
        """Returns the inputs of each phi that is needed, and the values of the others."""
        phis, same = {}, {}
        self.block = None
        while self._unresolved:
            block, variable = self._unresolved.pop()
            inputs = [self._read(source, variable) for source in block.predecessors]
            phis[block.name, variable] = inputs or [self._read(self.prologue, variable)]

        def resolve(value):
            while value in same:
                value = same[value]
            return value

        before = None
        while before != len(same):
            before = len(same)
            for (block, variable), inputs in list(phis.items()):
                name = f"%{variable}.{block}"
                if len(others := set(map(resolve, inputs)) - {name}) == 1:
                    same[name] = others.pop()
                    del phis[block, variable]
        return phis, resolve

    def finish(self, suffix):
        """The body of the function. `suffix` gives the metadata of each instruction."""
        phis, resolve = self._place_phis()
        self.prologue.lines.append(f"br label %{self._start.name}")
        text = []
        for block in self._blocks:
            text.append(f"{block.name}:")
            for variable, (type_, _) in self._variables.items():
                if inputs := phis.get((block.name, variable)):
                    edges = zip(inputs, block.predecessors, strict=True)
                    listed = ", ".join(f"[ {value}, %{source.name} ]" for value, source in edges)
                    text.append(f"  %{variable}.{block.name} = phi {type_} {listed}")
            text += [f"  {line}{suffix()}" for line in block.lines]
        return re.sub(r"%\w+\.L\d+", lambda name: resolve(name[0]), "\n".join(text))
