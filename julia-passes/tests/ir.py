"""Reads the text that opt prints."""

import hashlib
import re

NAME = r'(?:"[^"]*"|[-\w.$]+)'
FUNCTION = re.compile(rf"^define [^@]*@({NAME})\(.*?^}}$", re.M | re.S)
_CALLEE = re.compile(rf"^ +(?:%{NAME} = )?(?:\w*tail )?call [^@%]*([@%]{NAME})\(")


def functions(module):
    """The text of each function that `module` defines, by name."""
    return {found[1]: found[0] for found in FUNCTION.finditer(module)}


def callee(line):
    """`@name` or `%name`, without quotes, if `line` is a call of one."""
    found = _CALLEE.match(line)
    return found[1].replace('"', "") if found else ""


def count_methods(module):
    """Counts the bodies of Julia methods, but not their wrappers."""
    return sum(bool(re.match(r'"?(julia|japi[13])_', name)) for name in functions(module))


_METADATA = re.compile(r"^(!\d+) = (.*)", re.M)
_ATTRIBUTES = re.compile(r"^attributes (#\d+) = (.*)", re.M)
# Strings are matched so that nothing inside them is.
_REFERENCE = re.compile(r'"[^"\n]*"|[!#]\d+')
_LOCAL = re.compile(rf'%{NAME}|^{NAME}:|"[^"\n]*"', re.M)


class Module:
    """A module whose text does not depend on how its metadata and attribute groups are numbered.

    An attribute group is written out. A metadata node becomes a digest of all that it reaches,
    except for compile units, and that a reference back to an enclosing node is just `cycle`.
    """

    def __init__(self, text):
        self._nodes = dict(_METADATA.findall(text))
        self._resolved = dict(_ATTRIBUTES.findall(text))
        text = re.sub(r" +; preds = .*", "", text)
        self.functions = {name: self._resolve(body) for name, body in functions(text).items()}
        self.globals = {
            found[1] or found[2]: self._resolve(found[0])
            for found in re.finditer(rf"^(?:declare [^@]*@({NAME})|@({NAME}) =).*", text, re.M)
        }
        self.layout = re.search(r"^target datalayout = .*|\Z", text, re.M)[0]

    def _resolve(self, text):
        return _REFERENCE.sub(self._resolve_one, text)

    def _resolve_one(self, found):
        reference = found[0]
        if reference not in self._resolved and (node := self._nodes.get(reference)):
            self._resolved[reference] = "cycle"
            content = "unit" if "!DICompileUnit(" in node else self._resolve(node)
            self._resolved[reference] = "!" + hashlib.sha256(content.encode()).hexdigest()[:10]
        return self._resolved.get(reference, reference)


def number_values(function):
    """Names the values and blocks of a function by the order in which they are first mentioned."""
    numbers = {}

    def rename(found):
        word = found[0]
        if word[0] == "%":
            return f"%{numbers.setdefault(word[1:], len(numbers))}"
        return f"{numbers.setdefault(word[:-1], len(numbers))}:" if word[-1] == ":" else word

    return _LOCAL.sub(rename, function)
