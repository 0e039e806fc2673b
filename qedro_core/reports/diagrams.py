"""Makes diagrams from nodes that may be too many to draw.

What is wrong is drawn first, and never left out.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from qedro_core.model import document as doc
from qedro_core.model.identity import Name
from qedro_core.wording import say

_MOST_DRAWN = 60


def short_names(shown_names: Iterable[str]) -> dict[str, str]:
    """Each name without its namespace, unless another would then look the same."""
    short = {name: Name.parse(name).name for name in shown_names}
    counts = Counter(short.values())
    return {name: own if counts[own] == 1 else name for name, own in short.items()}


def diagram(
    title: str,
    nodes: Sequence[doc.Node],
    depths: Sequence[int],
    edges: Sequence[tuple[int, int]],
    caption: str = "",
) -> doc.Diagram:
    """`depths` count the steps from the start. After those with a warning, the nearest nodes are kept."""
    nearer: dict[int, list[int]] = defaultdict(list)
    for edge in edges:
        near, far = sorted(edge, key=depths.__getitem__)
        if depths[near] < depths[far]:
            nearer[far].append(near)
    by_depth = sorted(range(len(nodes)), key=depths.__getitem__)
    warned = [node for node in by_depth if nodes[node].warning]
    on_the_way: dict[int, None] = {}
    for node in warned[:_MOST_DRAWN]:
        while nearer[node] and (node := nearer[node][0]) not in on_the_way:
            on_the_way[node] = None
    starts = [node for node in by_depth[:1] if depths[node] == 0]
    drawn = list(dict.fromkeys((*starts, *warned, *on_the_way, *by_depth)))[:_MOST_DRAWN]
    place = {node: position for position, node in enumerate(drawn)}
    kept = sorted(
        {(place[source], place[target]) for source, target in edges if source in place and target in place}
    )
    sentences = [caption or say("Arrows follow the data.")]
    if len(drawn) < len(nodes):
        sentences.append(
            say(
                "It shows {drawn} of {total}, and the lists have them all.",
                drawn=len(drawn),
                total=len(nodes),
            )
        )
    if left_out := sum(node not in place for node in warned):
        sentences.append(say("Of those marked with '!', {count} did not fit.", count=left_out))
    return doc.Diagram(title, [nodes[node] for node in drawn], kept, " ".join(sentences))
