"""Places a diagram's nodes in layers, so that arrows run one way and cross little."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

_SWEEPS = 4
_BEND_SIZE = 0.3

Edge = tuple[int, int]


@dataclass
class DiagramLayout:
    """Positions count layers along the flow, and node widths across it.

    An edge that skips layers passes through bends, which are numbered after the nodes.
    """

    layer: dict[int, int] = field(default_factory=dict)
    across: dict[int, float] = field(default_factory=dict)
    routes: list[list[int]] = field(default_factory=list)
    """Each edge from source to target, with its bends."""
    breadth: float = 0

    @property
    def layers(self) -> int:
        return max(self.layer.values(), default=0) + 1


def lay_out(count: int, edges: Sequence[Edge]) -> DiagramLayout:
    edges = [(source, target) for source, target in dict.fromkeys(edges) if source != target]
    layout = DiagramLayout(_layers(count, edges))
    for source, target in edges:
        low, high = sorted((source, target), key=layout.layer.__getitem__)
        route = [low]
        for layer in range(layout.layer[low] + 1, layout.layer[high]):
            route.append(len(layout.layer))
            layout.layer[route[-1]] = layer
        layout.routes.append([*route, high] if low == source else [high, *reversed(route)])
    neighbours: dict[int, list[int]] = defaultdict(list)
    for route in layout.routes:
        for first, other in pairwise(route):
            neighbours[first].append(other)
            neighbours[other].append(first)
    for group in _connected(count, neighbours):
        _place(layout, group, neighbours, count)
    return layout


def _layers(count: int, edges: Sequence[Edge]) -> dict[int, int]:
    """Longest paths, once the edges that close a cycle are turned round."""
    targets: dict[int, list[int]] = defaultdict(list)
    for source, target in edges:
        targets[source].append(target)
    finished: list[int] = []
    seen: set[int] = set()
    for root in range(count):
        stack = [] if root in seen else [(root, iter(targets[root]))]
        seen.add(root)
        while stack:
            if (
                child := next((target_node for target_node in stack[-1][1] if target_node not in seen), None)
            ) is None:
                finished.append(stack.pop()[0])
            else:
                seen.add(child)
                stack.append((child, iter(targets[child])))
    rank = {node: -place for place, node in enumerate(finished)}
    forward = sorted((sorted(edge, key=rank.__getitem__) for edge in edges), key=lambda edge: rank[edge[0]])
    layer = dict.fromkeys(range(count), 0)
    onward: dict[int, list[int]] = defaultdict(list)
    for source, target in forward:
        layer[target] = max(layer[target], layer[source] + 1)
        onward[source].append(target)
    for node in finished:  # Each node moves up to its first reader, which keeps arrows short.
        layer[node] = min((layer[reader] - 1 for reader in onward[node]), default=layer[node])
    return layer


def _connected(count: int, neighbours: dict[int, list[int]]) -> Iterator[list[int]]:
    """Each group in depth-first order, which already keeps relatives together."""
    seen: set[int] = set()
    for root in range(count):
        pending, group = [root], []
        while pending:
            if (node := pending.pop()) not in seen:
                seen.add(node)
                group.append(node)
                pending += reversed(neighbours[node])
        if group:
            yield group


def _place(layout: DiagramLayout, group: list[int], neighbours: dict[int, list[int]], count: int) -> None:
    rows: dict[int, list[int]] = defaultdict(list)
    for node in group:
        rows[layout.layer[node]].append(node)
    size = {node: 1 if node < count else _BEND_SIZE for node in group}
    breadth, at = max(sum(size[node] for node in row) for row in rows.values()), layout.across

    def spread(row: list[int], wanted: dict[int, float]) -> None:
        """As near its wanted place as the row's order and the group's breadth allow."""
        edge, left = 0.0, sum(size[node] for node in row)
        for node in row:
            start = min(max(edge, wanted.get(node, 0) - size[node] / 2), breadth - left)
            at[node], edge, left = start + size[node] / 2, start + size[node], left - size[node]

    for row in rows.values():
        spread(row, {})
    # Sweeps go back and forth, each placing a node by its neighbours in the layer just placed.
    for sweep in range(_SWEEPS):
        step = 1 if sweep % 2 else -1
        for layer in sorted(rows, reverse=step < 0):
            wanted = {}
            for node in rows[layer]:
                placed = [
                    at[neighbour] for neighbour in neighbours[node] if layout.layer[neighbour] == layer - step
                ]
                wanted[node] = sum(placed) / len(placed) if placed else at[node]
            rows[layer].sort(key=wanted.__getitem__)
            spread(rows[layer], wanted)
    for node in group:
        at[node] += layout.breadth
    layout.breadth += breadth
